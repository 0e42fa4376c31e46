"""Uses a running Weir through a generated client, and prints what it saw."""

import json
import sys

import weir_client as weir

url, token, name = sys.argv[1:]
client = weir.ApiClient(weir.Configuration(host=url, access_token=token))
groups, records, changes = weir.GroupsApi(client), weir.RecordsApi(client), weir.ChangesApi(client)


def all_records():
    cursor = None
    while True:
        page = records.list_records("default", name, var_from="earliest", limit=2, cursor=cursor)
        yield from page.items
        cursor = page.next_cursor
        if cursor is None:
            return


def reset(to):
    return groups.preview_offset_reset("default", group.name, weir.OffsetReset(to=weir.Target(type=to)))


def apply(change):
    try:
        return changes.apply_change("default", change.id, weir.Apply()).state
    except weir.ApiException as refusal:
        return refusal.data.code


def stream_events(lines):
    return [weir.StreamEvent.from_json(line) for line in lines.splitlines()]


def first_line(endless):
    line = endless.readline()
    endless.close()
    return line


group = groups.list_groups("default", search=name, type="classic").items[0]
overtaken = reset("earliest")
seen = {
    "lag": group.lag.value,
    "records": [record.value and record.value.data for record in all_records()],
    "applied": apply(reset("latest")),
    "refusal": apply(overtaken),
    "download": list(records.download_record("default", name, 0, 2, "value")),
    "exported": len(records.export_records("default", name, var_from="earliest").splitlines()),
    "audit": weir.AuditApi(client).export_audit("default", format="jsonl").count(b'"outcome":"applied"') > 0,
    "streamed": sum(len(event.records) for event in stream_events(records.stream_records("default", name))),
    "tailed": len(stream_events(first_line(records.tail_records_without_preload_content("default", name)))),
    "new_state": weir.Group.from_dict({**group.to_dict(), "state": "a_state_from_the_future"}).state,
}
print(json.dumps(seen))

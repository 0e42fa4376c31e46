"""Reads a running Weir through a generated client, and prints what it saw.

Arguments: the generated client's folder, Weir's URL, and a token.
"""

import importlib
import json
import sys

folder, url, token = sys.argv[1:]
sys.path.insert(0, folder)
weir = importlib.import_module("weir_client")

client = weir.ApiClient(weir.Configuration(host=url, access_token=token))
groups_api, records_api = weir.GroupsApi(client), weir.RecordsApi(client)


def all_records():
    cursor = None
    while True:
        page = records_api.list_records("default", "generated", var_from="earliest", limit=2, cursor=cursor)
        yield from page.items
        cursor = page.next_cursor
        if cursor is None:
            return


def problem_code():
    try:
        groups_api.find_group("default", "generated-absent")
    except weir.ApiException as refusal:
        return refusal.data.code
    return None


groups = groups_api.list_groups("default", search="generated", type="classic").items
group = groups_api.find_group("default", groups[0].name)
topic = weir.TopicsApi(client).find_topic("default", "generated")
seen = {
    "groups": [[each.name, each.type, each.lag.value, each.lag.quality] for each in groups],
    "committed": [partition.committed for partition in group.partitions],
    "records": [[record.offset, record.value and record.value.data] for record in all_records()],
    "download": list(records_api.download_record("default", "generated", 0, 2, "value")),
    "ends": [partition.end for partition in topic.partitions],
    "problem": problem_code(),
    "new_state": weir.Group.from_dict({**groups[0].to_dict(), "state": "a_state_from_the_future"}).state,
}
print(json.dumps(seen))

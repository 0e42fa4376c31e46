//! Predicates, ranges, facets and masks mean the same on both stores, and what they mean on the topic.

use serde_json::{Value, json};
use weir_model::names::to_segment;
use weir_tests::Weir;

use super::{Site, call, has, places};
use crate::{CARD, KAFKA, array, assert_mentions, assert_omits, each, exact};

super::on_both_stores!(predicates_and_facets, paging_holds_still_while_rows_land, masks_and_permissions_hold);

const NOON: i64 = 1_710_072_000_000;
const HOSTILE: &str = "'; DROP TABLE x; --\\\t{p0:String}%";

/// One a minute from 12:00 on 2024-03-10, on partitions 0 and 1 by turns.
fn orders(site: &Site, stem: &str) -> (Weir, String) {
    let name = site.name(stem);
    let order = |index: i64| {
        let value = match index {
            0 => "not JSON: paid".into(),
            1 => json!({"total": "12", HOSTILE: HOSTILE, "status": null}).to_string(),
            _ => json!({
                "id": (1i64 << 53) + index, "total": index as f64 * 1.5, "count": index, "rush": index % 2 == 0,
                "status": (["paid", "open", "päid"][index as usize % 3]), "card": {"number": format!("{CARD}-{index}")}, "tags": ["a"],
            })
            .to_string(),
        };
        json!({"partition": index % 2, "key": format!("order-{index}"), "value": value, "timestamp": NOON + index * 60_000, "headers": [["trace.id", "x"], ["trace.id", (index % 4).to_string()]]})
    };
    KAFKA.create_topic(&name, 2, json!({"retention.ms": "-1"}));
    KAFKA.produce(&name, (0..30).map(order).collect());
    let weir = site.start();
    site.define(&weir, &name, json!({}));
    has(&weir, &name, "rows", 30);
    (weir, name)
}

fn predicates_and_facets(site: &Site) {
    let (weir, name) = orders(site, "queried");
    let hostile = format!("value[{0}] == {0}", json!(HOSTILE));
    let filters = [
        ("value.status == \"paid\"", 9),
        ("value.status != \"paid\"", 20),
        ("!(value.total > 10) && value.rush", 3),
        ("value.id == 9007199254740995 || 28 <= value.count", 3),
        ("value.total == 3 || value.count == 4.0", 2),
        ("value.status == null", 1),
        ("value.status in [\"open\", \"päid\"]", 19),
        ("value.status > \"paid\"", 10),
        ("has(value.card) && value.card.number.endsWith(\"-7\")", 1),
        ("value.status.contains(\"ä\") && headers[\"trace.id\"] == \"1\"", 3),
        ("key.startsWith(\"order-1\") && \"tags\" in value", 10),
        (&hostile, 1),
    ];
    let others = [
        ("contains=paid", 10),
        ("contains=trace&within=headers", 30),
        ("key=order-7", 1),
        ("partition=1&min_offset=3&max_offset=5", 3),
        ("since=2024-03-10T12:10:00Z&until=2024-03-10T12:20:00Z", 10),
    ];
    let filters = filters.map(|(filter, count)| (format!("filter={}", to_segment(filter)), count));
    for (query, count) in filters.into_iter().chain(others.map(|(query, count)| (query.to_owned(), count))) {
        let keys = |list: &str| {
            let mut keys = Vec::from_iter(
                weir.items(&format!("/{list}/{name}/records?limit=7&{query}"))
                    .iter()
                    .map(|row| row["key"].to_string()),
            );
            keys.sort();
            keys
        };
        assert_eq!((keys("sources").len(), keys("sources")), (count, keys("topics")), "{query}");
        assert_eq!(
            weir.json(&format!("/sources/{name}/facets?{query}"))["matches"],
            exact(count as i64),
            "{query}"
        );
    }
    let landed_at = weir.json(&format!("/sources/{name}/partitions/1/records/0"))["landed_at"].take();
    let [before, after] = ["until", "since"]
        .map(|end| places(&weir, &name, &format!("landed_{end}={}", landed_at.as_str().unwrap())));
    assert!(before.len() + after.len() == 30 && after.contains(&(1, 0)), "{before:?} {after:?}");

    let facets = weir.json(&format!(
        "/sources/{name}/facets?fields=value.status,value.rush,value.tags,headers.trace.id&max_offset=4"
    ));
    let counted = |index: usize| each(array(&facets["facets"][index]["values"]), "count");
    assert_eq!(
        [0, 1, 2, 3].map(counted),
        [json!([3, 3, 2, 1]), json!([4, 4]), json!([8]), json!([3, 3, 2, 2])]
    );
    assert_eq!(
        each(array(&facets["facets"][0]["values"]), "json"),
        json!(["\"paid\"", "\"päid\"", "\"open\"", "null"])
    );
    assert_eq!(
        [&facets["histogram"]["start"], &facets["histogram"]["step_ms"]],
        [&json!("2024-03-10T12:00:00Z"), &json!(15_000)]
    );
    assert_eq!(
        array(&facets["histogram"]["counts"]).iter().step_by(4).filter(|count| **count == 1).count(),
        10
    );
    for (query, code, words) in [
        ("facets?filter=size(value.tags)%3E0", "invalid_filter", "compare a field"),
        ("facets?filter=offset%3E1", "invalid_request", "parameters of their own"),
        ("records?filter=value.a=1", "invalid_filter", "column"),
        ("records?from=offset", "invalid_request", "from"),
    ] {
        assert_mentions(weir.get(&format!("/sources/{name}/{query}")).problem(400, code), &[words]);
    }

    // The stores can't apply the last two, so Weir does.
    for query in ["", "filter=value.total%3E3", "filter=size(value.tags)%3E0", "filter=offset%3E1"] {
        let question = "by=value.status,value.tags,headers.trace.id&measures=sum(value.total)";
        let [rows, records] = ["sources", "topics"].map(|list| {
            let listed = weir.items(&format!("/{list}/{name}/records?limit=4&{query}")).len();
            (listed, weir.items(&format!("/{list}/{name}/record-counts?limit=4&{question}&{query}")))
        });
        assert!(rows == records && rows.0 > 4, "{query}: {rows:?} {records:?}");
    }
}

fn paging_holds_still_while_rows_land(site: &Site) {
    let (weir, name) = orders(site, "paged");
    let all = Vec::from_iter((0..30).map(|index| (index % 2, index / 2)));
    assert_eq!(places(&weir, &name, "limit=4"), all);
    assert_eq!(places(&weir, &name, "limit=4&from=offset&offset=5"), all[10..]);
    assert_eq!(places(&weir, &name, "limit=4&time=2024-03-10T12:27:00Z"), all[27..]);
    let path = format!("/sources/{name}/records?from=latest&limit=4");
    let mut pages = vec![weir.json(&path)];
    while let Some(cursor) = pages.last().unwrap()["next_cursor"].as_str().map(str::to_owned) {
        if pages.len() < 3 {
            KAFKA.produce(&name, json!([{"timestamp": NOON + 1}, {}]));
            has(&weir, &name, "rows", 30 + 2 * pages.len());
        }
        weir.get(&format!("{path}&partition=1&cursor={cursor}")).problem(400, "invalid_cursor");
        pages.push(weir.json(&format!("{path}&cursor={cursor}")));
    }
    let keys = pages.iter().flat_map(|page| array(&page["items"])).map(|row| row["key"]["data"].clone());
    assert_eq!(Value::from_iter(keys), Value::from_iter((0..30).rev().map(|index| format!("order-{index}"))));
}

fn masks_and_permissions_hold(site: &Site) {
    let (weir, name) = orders(site, "masked");
    assert_eq!(
        weir.put(
            "/record-settings",
            json!({"masks": [{"topics": name, "fields": ["value.card.number", "headers.trace*"]}]})
        )
        .status,
        200
    );
    let team = json!({"grants": [{"role": "operator", "clusters": ["*"], "topics": ["*"], "groups": ["*"]}]});
    let admin = weir.admin.with("Content-Type", "application/json");
    assert_eq!(admin.send("PUT", "/api/v1/teams/readers", &team.to_string()).status, 200);
    assert_eq!(admin.post("/api/v1/users", &json!({"name": "reader", "teams": ["readers"]})).status, 201);
    let bearer = |permissions: Value, topics: &str| {
        let token = weir
            .admin
            .post(
                "/api/v1/tokens",
                &json!({"name": "reader", "owner": "reader", "permissions": permissions, "topics": [topics]}),
            )
            .json();
        let client =
            weir.anonymous.with("Authorization", &format!("Bearer {}", token["secret"].as_str().unwrap()));
        let base = format!("/api/v1/clusters/default/sources/{name}");
        move |rest: &str| client.get(&format!("{base}{rest}"))
    };
    let reader = bearer(json!(["source:read", "record:read"]), "*");
    for path in [
        "/records?fields=value.card.number",
        "/partitions/0/records/3",
        "/profile",
        "/facets?fields=value.status&filter=value.total%3E3",
    ] {
        let answer = reader(path);
        assert!(answer.status == 200 && answer.text().contains("paid"), "{path}: {answer:?}");
        assert_omits(answer.text(), &[CARD]);
    }
    for path in [
        "/facets?fields=value.card.number",
        "/facets?fields=headers.trace.id",
        "/facets?fields=value",
        "/record-counts?by=value.card.number",
        "/record-counts?measures=sum(value.card.number)",
        "/records?filter=value.card.number.startsWith(%224%22)",
        "/records?filter=value.card.Number%3D%3D1",
        "/records?contains=4111",
        "/partitions/0/records/3/value",
    ] {
        reader(path).problem(403, "masked");
    }
    let onlooker = bearer(json!(["source:read"]), "*");
    assert_eq!(onlooker("").status, 200);
    ["/records", "/facets", "/record-counts", "/record-count-stream", "/profile"]
        .into_iter()
        .for_each(|path| drop(onlooker(path).problem(403, "forbidden")));
    bearer(json!(["source:read", "record:read"]), "other")("/records").problem(404, "source_not_found");
    assert_eq!(
        call(&weir, "PATCH", &format!("/sources/{name}"), json!({"columns": ["value.status"]})).json()["columns"],
        json!(["value.status"])
    );
}

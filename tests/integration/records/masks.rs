//! A masked value can't be had, and a right guess at it looks like a wrong one.

use std::io::{BufRead, BufReader};

use serde_json::{Value, json};
use weir_tests::{Answer, Http, Weir};

use super::schemas::{Registry, binary, escaped, put, set, weir_with};
use crate::{CARD, KAFKA, array, assert_mentions, each, said};

const OTHER_CARD: &str = "4222222222222222";
const MASKED: &str = r#"{"card":{"number":"•••"},"shop":"north"}"#;

/// Reads, exports and produces. Paths are under one topic.
struct Reader(Http, String);

impl Reader {
    fn new(weir: &Weir, topic: &str, also: &[&str]) -> Self {
        let name = format!("reader-{}", also.len());
        weir.admin.post("/api/v1/users", &json!({"name": name, "password": "correct horse battery"}));
        let grant = json!({"role": "administrator", "clusters": ["*"], "topics": ["*"], "groups": ["*"]});
        let team = json!({"members": [name], "grants": [grant]}).to_string();
        weir.admin.with("Content-Type", "application/json").send(
            "PUT",
            &format!("/api/v1/teams/{name}"),
            &team,
        );
        let permissions = [&["record:read", "record:export", "record:produce"], also].concat();
        let token = weir
            .admin
            .post("/api/v1/tokens", &json!({"name": name, "owner": name, "permissions": permissions}));
        assert_eq!(token.status, 201, "{token:?}");
        let bearer = format!("Bearer {}", token.json()["secret"].as_str().unwrap());
        Self(
            weir.anonymous.with("Authorization", &bearer),
            format!("/api/v1/clusters/default/topics/{topic}"),
        )
    }

    fn get(&self, path: &str) -> Answer {
        self.0.get(&format!("{}{path}", self.1))
    }

    #[track_caller]
    fn text(&self, path: &str) -> String {
        let answer = self.get(path);
        assert_eq!(answer.status, 200, "{path}: {answer:?}");
        answer.text()
    }

    /// All that a search tells, but for how long it took.
    #[track_caller]
    fn search(&self, criterion: &str, text: &str) -> Value {
        let page: Value =
            serde_json::from_str(&self.text(&format!("/records?{criterion}={}", escaped(text)))).unwrap();
        json!({"offsets": each(array(&page["items"]), "offset"), "unevaluable": page["scan"]["unevaluable"], "notices": page["notices"]})
    }

    fn republish(&self, to: &str) -> Answer {
        self.0.post(
            &format!("{}/republications", self.1),
            &json!({"to": to, "records": [{"partition": 0, "offset": 0}]}),
        )
    }

    /// Its events, once it is following.
    fn tail(&self, query: &str) -> impl Iterator<Item = Value> + use<> {
        let lines = BufReader::new(self.0.stream(&format!("{}/record-tail?{query}", self.1))).lines();
        let mut events = lines.map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
        assert_eq!(events.next().unwrap()["type"], "progress");
        // A tail that never gives what is awaited still has a heartbeat.
        events.take(30)
    }
}

fn payment() -> Value {
    let value = json!({"card": {"number": CARD}, "shop": "north"}).to_string();
    json!({"key": CARD, "value": value, "headers": [["Authorization", CARD], ["trace", "t-1"]]})
}

fn masks(topic: &str) -> Value {
    json!({"masks": [{"topics": topic, "fields": ["key", "value.card.number", "headers.authorization"]}]})
}

/// A payment, then the same card in records that no path leads into.
fn masked_topic(topic: &str) -> Weir {
    KAFKA.create_topic(topic, 1, json!({}));
    let odd = [
        json!(format!(r#"{{"card":{{"number":"{CARD}""#)),
        json!(CARD),
        json!(json!({"card": format!(r#"{{"number":{CARD}}}"#)}).to_string()),
    ];
    KAFKA.produce(topic, [payment()].into_iter().chain(odd.map(|value| json!({"value": value}))).collect());
    weir_with(json!({"records": masks(topic)}))
}

#[test]
fn no_view_or_file_has_a_masked_value_unless_the_reader_may_unmask() {
    let topic = "masks-views";
    let weir = masked_topic(topic);
    let reader = Reader::new(&weir, topic, &[]);
    let trusted = Reader::new(&weir, topic, &["record:unmask"]);
    let fields = "fields=key,value,value.card,value.card.number,headers.Authorization";
    for path in [
        "/records?",
        "/records?from=latest&",
        "/records?uncommitted=true&",
        "/partitions/0/records/0?",
        "/record-stream?contains=north&",
        "/record-export?format=jsonl&",
        "/record-export?format=csv&",
    ] {
        let path = format!("{path}{fields}");
        let seen = reader.text(&path);
        assert_mentions(&seen, &["north", "t-1", "•••"]);
        assert!(!seen.contains(&CARD[..8]), "{path}: {seen}");
        assert_mentions(trusted.text(&path), &[CARD]);
    }
    let record = reader.get("/partitions/0/records/0").json();
    assert_eq!(
        (&record["value"]["data"], &record["value"]["decoded"]["json"]),
        (&Value::Null, &json!(MASKED))
    );
    assert_ne!(record["key"]["size"], CARD.len());
    assert_ne!(record["headers"][0]["value"]["size"], CARD.len());

    let downloads = ["key", "value"].map(|part| format!("/partitions/0/records/0/{part}"));
    let views = ["/records", "/partitions/0/records/0", "/record-stream", "/record-export"];
    let formats = ["value_format=text", "value_format=base64", "key_format=uuid", "value_schema=any"];
    let in_formats = views.iter().flat_map(|view| formats.map(|format| format!("{view}?{format}")));
    for path in in_formats.chain(downloads.clone()).chain(["/record-tail?value_format=base64".into()]) {
        assert_mentions(reader.get(&path).problem(403, "masked"), &["record:unmask"]);
    }
    assert_eq!(trusted.text(&downloads[0]), CARD);
}

#[test]
fn a_right_guess_is_answered_as_a_wrong_one() {
    let topic = "masks-guesses";
    let weir = masked_topic(topic);
    let reader = Reader::new(&weir, topic, &[]);
    let trusted = Reader::new(&weir, topic, &["record:unmask"]);
    for (criterion, guess) in [
        ("contains", "#"),
        ("within=key&contains", "#"),
        ("within=value&contains", "#"),
        ("within=headers&contains", "#"),
        ("filter", "value.card.number == '#'"),
        ("filter", "value.card.number != '#'"),
        ("filter", "value.card.number <= '#' && value.card.number >= '#'"),
        ("filter", "value.card.number.startsWith('#')"),
        ("filter", "value.card.number.matches('^#')"),
        ("filter", "int(value.card.number) == #"),
        ("filter", "value.card == {'number': '#'}"),
        ("filter", "value.card.number == '#' ? value.absent : false"),
        ("filter", "value.card.contains('#')"),
        ("filter", "value == '#'"),
        ("filter", "key == '#'"),
        ("filter", "headers['Authorization'] == '#'"),
        ("filter", "headers.exists(name, headers[name] == '#')"),
    ] {
        let answers = |reader: &Reader| {
            [CARD, OTHER_CARD].map(|card| reader.search(criterion, &guess.replace('#', card)))
        };
        let [right, wrong] = answers(&reader);
        assert_eq!(right, wrong, "{criterion}={guess}");
        assert!(!right.to_string().contains(CARD), "{right}");
        let [right, wrong] = answers(&trusted);
        assert_ne!(right, wrong, "{criterion}={guess} would not tell them apart anyway");
    }
    for card in [CARD, OTHER_CARD] {
        for path in [
            "/records?",
            "/records?current=true&key_partition=true&",
            "/record-stream?",
            "/record-tail?",
            "/record-export?",
        ] {
            reader.get(&format!("{path}key={card}")).problem(403, "masked");
        }
    }
    assert_eq!(reader.search("filter", "value.shop == 'north'")["offsets"], json!([0]));
    assert_eq!(reader.search("contains", "north")["offsets"], json!([0]));
}

#[test]
fn a_mask_holds_in_a_record_with_a_schema_and_in_one_that_only_seems_to_have_one() {
    let registry = Registry::start();
    let topic = "masks-avro";
    let card = json!({"type": "record", "name": "Card", "fields": [{"name": "number", "type": "string"}]});
    let schema = json!({"type": "record", "name": "Payment", "fields": [{"name": "card", "type": card}, {"name": "shop", "type": "string"}]});
    registry.topic(topic, "AVRO", &schema.to_string(), &[]);
    registry.produce(topic, None, json!([{"card": {"number": CARD}, "shop": "north"}]));
    KAFKA.produce(topic, json!([{"value": binary(b"\x00\x12\x34\x56\x78\x9a")}]));
    let weir = registry.weir();
    set(&weir, masks(topic));
    let reader = Reader::new(&weir, topic, &[]);

    assert_eq!(reader.search("filter", "value.shop == 'north'")["offsets"], json!([0]));
    assert_eq!(reader.search("contains", CARD)["offsets"], json!([]));
    assert_eq!(reader.get("/partitions/0/records/0").json()["value"]["decoded"]["json"], MASKED);
    // What would be its schema's id is four of its bytes.
    let seen = reader.text("/records");
    assert!(!seen.contains(CARD) && !seen.contains(&0x1234_5678.to_string()), "{seen}");
}

#[test]
fn masked_records_cannot_be_moved_to_a_topic_without_masks() {
    let topic = "masks-source";
    let open = "masks-target";
    let weir = masked_topic(topic);
    KAFKA.create_topic(open, 1, json!({}));
    let reader = Reader::new(&weir, topic, &[]);
    let trusted = Reader::new(&weir, topic, &["record:unmask"]);
    reader.republish(open).problem(403, "masked");
    let line: Value = serde_json::from_str(&reader.text("/record-export?limit=1")).unwrap();
    let restored = weir.post(&format!("/topics/{open}/records"), json!({"records": [line]}));
    assert_mentions(restored.problem(400, "invalid_request"), &["masked"]);

    let change = trusted.republish(open);
    assert_eq!(change.status, 201, "{change:?}");
    assert_mentions(said(&change.json()["blockers"], "masks_lost"), &["value.card.number", open]);
    weir.try_to_apply(&change.json()).problem(409, "blocked");

    let exposing =
        |fields: Value| json!({"to": open, "records": [{"partition": 0, "offset": 0}], "expose": fields});
    let path = format!("/topics/{topic}/republications");
    let all = masks(topic)["masks"][0]["fields"].take();
    assert_eq!(
        trusted.0.post(&format!("/api/v1/clusters/default{path}"), &exposing(all.clone())).status,
        403
    );
    assert_mentions(&weir.preview(&path, exposing(json!(["key"])))["blockers"], &["headers.authorization"]);
    assert_eq!(KAFKA.watermarks(open, "end"), [0]);

    set(&weir, masks(open));
    let while_masked = trusted.republish(open).json();
    assert_eq!(while_masked["blockers"], json!([]));
    for action in ["apply", "previews"] {
        let path =
            format!("/api/v1/clusters/default/changes/{}/{action}", while_masked["id"].as_str().unwrap());
        let answer = reader.0.post(&path, &json!({}));
        assert_eq!(answer.status, 403, "{action}: {answer:?}");
    }
    set(&weir, json!({}));
    assert_eq!(weir.try_to_apply(&while_masked).status, 409);
    assert_mentions(
        &weir.apply(&weir.preview(&path, exposing(all)))["summary"],
        &["exposing", "value.card.number"],
    );
    assert_eq!(KAFKA.watermarks(open, "end"), [1]);
}

#[test]
fn a_topic_says_that_it_is_masked_and_each_read_that_lifts_the_mask_is_audited() {
    let topic = "masks-audited";
    let weir = masked_topic(topic);
    let reader = Reader::new(&weir, topic, &[]);
    let trusted = Reader::new(&weir, topic, &["record:unmask"]);
    for (who, is_lifted) in [(&reader, false), (&trusted, true)] {
        let page = who.get("").json();
        assert_eq!((array(&page["masked_fields"]).len(), &page["masks_lifted"]), (3, &json!(is_lifted)));
    }
    let audited = || weir.items("/audit?action=record_unmasking");
    reader.text("/records");
    assert_eq!(audited().len(), 0);
    let reads = [
        "/records",
        "/records",
        "/partitions/0/records/0",
        "/partitions/0/records/1/value",
        "/records?contains=north",
    ];
    for (path, entries) in reads.into_iter().zip([1, 1, 2, 3, 4]) {
        trusted.text(path);
        assert_eq!(audited().len(), entries, "{path}");
    }
    let entries = Value::from(audited()).to_string();
    assert!(entries.contains("reader-1") && entries.contains("value.card.number") && !entries.contains(CARD));
}

#[test]
fn a_list_of_paths_hides_each_and_a_trial_shows_what_a_mask_leaves() {
    let topic = "masks-listed";
    KAFKA.create_topic(topic, 1, json!({}));
    KAFKA
        .produce(topic, json!([{"value": json!({"card": CARD, "cvv": "737", "shop": "north"}).to_string()}]));
    let weir = weir_with(json!({}));
    let rule = |fields| json!({"topics": topic, "fields": [fields]});
    let hidden = r#"{"card":"•••","cvv":"•••","shop":"north"}"#;
    let trial = weir.post("/mask-trials", rule("value.card, value.cvv, value.pin")).json();
    assert_eq!(trial["record"]["value"]["decoded"]["json"], hidden, "{trial}");
    assert_mentions(said(&trial["notices"], "matches_nothing"), &["No field matches value.pin in"]);
    set(&weir, json!({"masks": [rule("value.card, value.cvv")]}));
    assert_eq!(
        Reader::new(&weir, topic, &[]).get("/records").json()["items"][0]["value"]["decoded"]["json"],
        hidden
    );
}

#[test]
fn a_tail_is_masked_and_ends_when_the_masks_change() {
    let topic = "masks-tail";
    KAFKA.create_topic(topic, 1, json!({}));
    let weir = weir_with(json!({}));
    let reader = Reader::new(&weir, topic, &[]);
    let before = reader.tail("");
    set(&weir, masks(topic));
    assert_eq!(before.last().unwrap()["error"]["code"], "masked");

    let mut plain = reader.tail("");
    let mut guessing = reader.tail(&format!("contains={CARD}"));
    KAFKA.produce(topic, json!([payment(), {"headers": [["trace", CARD]]}]));
    let event = plain.find(|event| event["type"] == "records").unwrap();
    assert_eq!(event["records"][0]["value"]["decoded"]["json"], MASKED);
    assert!(!event["records"][0].to_string().contains(CARD), "{event}");
    let event = guessing.find(|event| event["type"] == "records").unwrap();
    assert_eq!(each(array(&event["records"]), "offset"), json!([1]));
}

#[test]
fn a_mask_that_would_protect_nothing_is_refused_and_one_in_weir_yaml_stays() {
    let topic = "masks-settings";
    let weir = masked_topic(topic);
    for (topics, field) in
        [("a, b", "value.card"), ("a", "card.number"), ("a", "value.cards[0]"), ("a", "value..card")]
    {
        let answer =
            put(&weir, "/record-settings", &json!({"masks": [{"topics": topics, "fields": [field]}]}));
        assert_mentions(answer.problem(400, "invalid_request"), &["masks[0]"]);
    }
    set(&weir, json!({"masks": [{"topics": "masks-s*", "fields": ["value.shop"]}]}));
    let reader = Reader::new(&weir, topic, &[]);
    assert_eq!(
        reader.get("/partitions/0/records/0").json()["value"]["decoded"]["json"],
        MASKED.replace("north", "•••")
    );
    let lifting = reader.0.with("Content-Type", "application/json");
    lifting.send("PUT", "/api/v1/clusters/default/record-settings", "{}").problem(403, "forbidden");
}

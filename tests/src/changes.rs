//! A change's way through the API. A change is passed around as the JSON that Weir gave.

use serde_json::{Value, json};

use crate::{Answer, Weir, eventually};

fn path_of(change: &Value) -> String {
    format!("/changes/{}", change["id"].as_str().unwrap())
}

impl Weir {
    #[track_caller]
    pub fn preview(&self, path: &str, body: Value) -> Value {
        previewed(&self.post(path, body))
    }

    /// Previews a reset to the offsets in a file. `path` is that of an import.
    pub fn upload(&self, path: &str, file: &str) -> Answer {
        self.admin.with("Content-Type", "text/csv").send(
            "POST",
            &format!("/api/v1/clusters/default{path}"),
            file,
        )
    }

    /// `action` is `apply`, `cancel`, `previews` or `undos`.
    pub fn act_on(&self, change: &Value, action: &str, body: Value) -> Answer {
        self.post(&format!("{}/{action}", path_of(change)), body)
    }

    pub fn try_to_apply(&self, change: &Value) -> Answer {
        self.act_on(change, "apply", json!({}))
    }

    /// Checks that it ends as applied, and gives it as it is then.
    #[track_caller]
    pub fn apply(&self, change: &Value) -> Value {
        let answer = self.try_to_apply(change);
        // On a busy machine an apply can outlast its answer.
        let ended = if answer.status == 202 { self.ending_of(change) } else { answer.json() };
        assert_eq!(ended["state"], "applied", "{ended}");
        ended
    }

    /// Has it applied once its group is empty.
    #[track_caller]
    pub fn schedule(&self, change: &Value) -> Value {
        let answer = self.act_on(change, "apply", json!({"when": "empty"}));
        assert_eq!((answer.status, &answer.json()["state"]), (202, &json!("scheduled")), "{answer:?}");
        answer.json()
    }

    #[track_caller]
    pub fn preview_undo(&self, change: &Value) -> Value {
        previewed(&self.act_on(change, "undos", json!({})))
    }

    #[track_caller]
    pub fn preview_again(&self, change: &Value) -> Value {
        previewed(&self.act_on(change, "previews", json!({})))
    }

    #[track_caller]
    pub fn reread(&self, change: &Value) -> Value {
        self.json(&path_of(change))
    }

    #[track_caller]
    pub fn ending_of(&self, change: &Value) -> Value {
        eventually(|| self.reread(change), |change| change["ended_at"].is_string())
    }

    /// Its audit entries, newest first.
    #[track_caller]
    pub fn audit_of(&self, change: &Value) -> Vec<Value> {
        self.items(&format!("/audit?change_id={}", change["id"].as_str().unwrap()))
    }
}

#[track_caller]
fn previewed(answer: &Answer) -> Value {
    assert_eq!((answer.status, &answer.json()["state"]), (201, &json!("previewed")), "{answer:?}");
    answer.json()
}

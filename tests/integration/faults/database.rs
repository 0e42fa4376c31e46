//! Weir's own database locked, full, deleted, frozen or killed, with one change on its way and one yet to come.

use std::process::Command;
use std::sync::Mutex;

use diesel::connection::SimpleConnection;
use serde_json::json;
use weir_tests::api_keys::OFFSET_COMMIT;
use weir_tests::{Kafka, Rig, Weir, eventually, output_of};

use super::{held_apply, quiet_weir, reset_to};
use crate::{each, exact, open_sqlite, text};

struct Drill<'a> {
    name: &'static str,
    weir: &'a Weir,
    /// Called with true to break it, and with false to mend it.
    set_broken: &'a (dyn Fn(bool) + Sync),
    /// Whether those who need the database to be let in can still look at Kafka.
    stays_readable: bool,
}

/// One test for five faults, so that their waits run side by side.
#[test]
fn no_change_is_made_unaudited_and_weir_recovers() {
    let kafka = Kafka::start(Kafka::NEWEST, &["--proxy"]);
    kafka.filled_topic("events", 1, 10);
    for group in ["locked", "full", "deleted", "frozen", "killed"]
        .map(|name| [name.into(), format!("{name}-later")])
        .concat()
    {
        kafka.commit(&group, &[("events", 0, 4)]);
    }
    let dirs = [(); 3].map(|()| tempfile::tempdir().unwrap());
    let servers = [(); 2].map(|()| Rig::start(&["postgres"]));
    // Past its limit on file sizes a process's writes fail as on a full disk, if it ignores the signal.
    let [locked, full, deleted] = dirs.each_ref().map(|dir| {
        quiet_weir(&kafka, &["env", "--ignore-signal=XFSZ"], &["--data-dir", dir.path().to_str().unwrap()])
    });
    let [frozen, killed] = servers
        .each_ref()
        .map(|server| quiet_weir(&kafka, &[], &["--database-url", text(&server.ready["url"])]));

    let other = Mutex::new(open_sqlite(dirs[0].path().join("weir.db")));
    let lock = |is_on| {
        let statement = if is_on { "BEGIN EXCLUSIVE" } else { "ROLLBACK" };
        other.lock().unwrap().batch_execute(statement).unwrap();
    };
    let fill = |is_on| {
        let limit = if is_on { "--fsize=0:" } else { "--fsize=unlimited:" };
        output_of(Command::new("prlimit").args([limit, "--pid", &full.pid().to_string()]));
    };
    let delete = |is_on| {
        let file = dirs[2].path().join("weir.db");
        let away = dirs[2].path().join("away");
        if is_on { std::fs::rename(file, away) } else { std::fs::rename(away, file) }.unwrap();
    };
    let freeze = |is_on| drop(servers[0].ask(if is_on { "freeze" } else { "thaw" }, json!({})));
    let kill = |is_on| drop(servers[1].ask(if is_on { "kill" } else { "start" }, json!({})));
    let drills = [
        Drill { name: "locked", weir: &locked, set_broken: &lock, stays_readable: true },
        Drill { name: "full", weir: &full, set_broken: &fill, stays_readable: true },
        Drill { name: "deleted", weir: &deleted, set_broken: &delete, stays_readable: true },
        Drill { name: "frozen", weir: &frozen, set_broken: &freeze, stays_readable: false },
        Drill { name: "killed", weir: &killed, set_broken: &kill, stays_readable: false },
    ];

    let begun = drills.each_ref().map(|Drill { name, weir, .. }| {
        let viewers =
            json!({"grants": [{"role": "viewer", "clusters": ["*"], "topics": ["*"], "groups": ["*"]}]});
        weir.admin.with("Content-Type", "application/json").send(
            "PUT",
            "/api/v1/teams/viewers",
            &viewers.to_string(),
        );
        weir.admin.post("/api/v1/users", &json!({"name": "robot", "teams": ["viewers"]}));
        let token = json!({"name": "drill", "owner": "robot", "permissions": ["subscription:read"]});
        let token = weir.admin.post("/api/v1/tokens", &token).json();
        let changes =
            [name.to_string(), format!("{name}-later")].map(|group| reset_to(weir, &group, "earliest"));
        (
            held_apply(&kafka, weir, OFFSET_COMMIT, &changes[0]),
            changes,
            format!("Bearer {}", text(&token["secret"])),
        )
    });
    drills.iter().for_each(|drill| (drill.set_broken)(true));
    kafka.cluster.ask("release", json!({}));

    std::thread::scope(|scope| {
        for (Drill { name, weir, set_broken, stays_readable }, (applying, [sent, later], token)) in
            drills.iter().zip(begun)
        {
            let kafka = &kafka;
            let drill = move || {
                weir.try_to_apply(&later).problem(503, "database_unavailable");
                let answer = applying.join().unwrap();
                assert!(
                    [202, 503].contains(&answer.status),
                    "its outcome can't have been stored: {answer:?}"
                );
                assert_eq!([kafka.committed(name), kafka.committed(&format!("{name}-later"))], [[0], [4]]);
                assert_eq!(weir.json(&format!("/groups/{name}"))["lag"], exact(10));
                let listed =
                    weir.anonymous.with("Authorization", &token).get("/api/v1/clusters/default/groups");
                assert_eq!(listed.status, if *stays_readable { 200 } else { 503 }, "{listed:?}");

                set_broken(false);
                eventually(|| weir.anonymous.get("/readyz").status, |status| *status == 200);
                eventually(|| weir.try_to_apply(&later), |answer| answer.status == 200);
                for change in [sent, later] {
                    assert_eq!(weir.ending_of(&change)["state"], "applied");
                    assert_eq!(each(&weir.audit_of(&change), "outcome"), json!(["applied"]));
                }
            };
            std::thread::Builder::new().name(name.to_string()).spawn_scoped(scope, drill).unwrap();
        }
    });
    assert_eq!(kafka.arrived(OFFSET_COMMIT), 10);
}

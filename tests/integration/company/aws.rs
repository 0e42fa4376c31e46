//! Amazon MSK's IAM login, before a front that judges each signature with AWS's own signer.

use serde_json::{Value, json};
use weir_tests::{Weir, eventually};

use super::{
    Folder, GUARDED, assert_fails_at, assert_passes, failed_requests, register, tested, wait_until_reached,
};
use crate::{array, assert_mentions, each, text};

const MECHANISMS: [&str; 2] = ["AWS_MSK_IAM", "OAUTHBEARER"];

fn msk(name: &str) -> &'static str {
    text(&GUARDED.cluster.ready["msk"][name])
}

fn connection(mechanism: &str, aws: Value) -> Value {
    json!({
        "bootstrap": [msk("bootstrap")],
        "tls": {"truststore": {"file": msk("ca")}},
        "sasl": {"mechanism": mechanism, "aws": aws},
    })
}

/// Every server of AWS's that the chain may ask is the rig's.
fn variables(more: &[(&'static str, &'static str)]) -> Vec<(&'static str, &'static str)> {
    [&[("AWS_REGION", msk("region")), ("AWS_ENDPOINT_URL", msk("sts_url"))], more].concat()
}

fn with_access_key() -> Vec<(&'static str, &'static str)> {
    variables(&[
        ("AWS_ACCESS_KEY_ID", msk("access_key_id")),
        ("AWS_SECRET_ACCESS_KEY", msk("secret_access_key")),
    ])
}

fn logins_where(field: &str, value: &str) -> Vec<Value> {
    let logins = GUARDED.cluster.ask("msk_logins", json!({}));
    array(&logins).iter().filter(|login| login[field] == value).cloned().collect()
}

#[test]
fn the_front_takes_the_clients_that_aws_publishes() {
    let passed = GUARDED.cluster.ask("msk_witnesses", json!({}));
    assert_eq!(passed, json!({"java_iam": true, "java_oauthbearer": true, "python": true}));
}

#[test]
fn each_source_of_the_chain_logs_in_by_both_mechanisms() {
    let folder = Folder::new();
    let token_file = folder.put("token", msk("web_identity_token"));
    let key = format!(
        "aws_access_key_id={}\naws_secret_access_key={}",
        msk("access_key_id"),
        msk("secret_access_key")
    );
    let role =
        format!("role_arn={}\nsource_profile=default\nrole_session_name=from-profile", msk("role_arn"));
    let profiles = folder.put("config", format!("[default]\n{key}\n[profile kafka]\n{role}\n"));
    let of_pod = [
        ("AWS_WEB_IDENTITY_TOKEN_FILE", &*token_file),
        ("AWS_ROLE_ARN", msk("role_arn")),
        ("AWS_ROLE_SESSION_NAME", "from-pod"),
    ];
    let of_task = [
        ("AWS_CONTAINER_CREDENTIALS_FULL_URI", msk("container_url")),
        ("AWS_CONTAINER_AUTHORIZATION_TOKEN", msk("container_token")),
    ];
    // The profile that is asked for wins over these.
    let of_profile =
        [("AWS_CONFIG_FILE", &*profiles), ("AWS_ACCESS_KEY_ID", "AKIDWRONG"), ("AWS_SECRET_ACCESS_KEY", "x")];
    let assuming =
        json!({"role_arn": msk("role_arn"), "role_session_name": "from-settings", "external_id": "weir-7"});
    for (source, aws, witnessed) in [
        (&with_access_key()[..], json!({}), ("access_key_id", msk("access_key_id"))),
        (&of_profile, json!({"profile": "kafka"}), ("session_name", "from-profile")),
        (&of_pod, json!({}), ("session_name", "from-pod")),
        (&of_task, json!({}), ("source", "container")),
        (&with_access_key(), assuming, ("external_id", "weir-7")),
    ] {
        let weir = Weir::start_with(&[], &[&variables(&[]), source].concat());
        for mechanism in MECHANISMS {
            assert_passes(&tested(&weir, connection(mechanism, aws.clone())));
            let logins = logins_where(witnessed.0, witnessed.1);
            assert!(
                logins.iter().any(|it| it["mechanism"] == mechanism && it["accepted"] == true),
                "{witnessed:?}"
            );
        }
    }
}

#[test]
fn weir_yaml_and_amazons_own_properties_read_records() {
    GUARDED.filled_topic("signed", 1, 3);
    let folder = Folder::new();
    let common = format!(
        "bootstrap.servers={}\nsecurity.protocol=SASL_SSL\nssl.truststore.location={}\n",
        msk("bootstrap"),
        msk("ca")
    );
    folder.put(
        "iam.properties",
        format!(
            "{common}sasl.mechanism=AWS_MSK_IAM\n\
             sasl.jaas.config=software.amazon.msk.auth.iam.IAMLoginModule required;\n\
             sasl.client.callback.handler.class=software.amazon.msk.auth.iam.IAMClientCallbackHandler\n"
        ),
    );
    let handler = "software.amazon.msk.auth.iam.IAMOAuthBearerLoginCallbackHandler";
    folder.put(
        "bearer.properties",
        format!(
            "{common}sasl.mechanism=OAUTHBEARER\n\
             sasl.jaas.config=org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule required \
             awsRoleArn=\"{}\" awsStsRegion=\"{}\";\n\
             sasl.login.callback.handler.class={handler}\nsasl.client.callback.handler.class={handler}\n",
            msk("role_arn"),
            msk("region"),
        ),
    );
    let mut by_fields = connection("AWS_MSK_IAM", json!({"region": "${AWS_REGION}"}));
    by_fields["name"] = "fields".into();
    let from_file = |name| json!({"name": name, "command_config": format!("{name}.properties")});
    let weir = folder
        .start(json!({"clusters": [by_fields, from_file("iam"), from_file("bearer")]}), &with_access_key());
    for cluster in ["fields", "iam", "bearer"] {
        wait_until_reached(&weir, cluster);
        let page = weir.admin.get(&format!("/api/v1/clusters/{cluster}/topics/signed/records")).json();
        assert_eq!(each(array(&page["items"]), "offset"), json!([0, 1, 2]), "{cluster}");
    }
}

#[test]
fn credentials_are_renewed_before_they_run_out() {
    let weir = Folder::new().start(json!({}), &with_access_key());
    let aws = json!({"role_arn": msk("brief_role_arn"), "role_session_name": "renewing"});
    register(&weir, "default", connection("AWS_MSK_IAM", aws));
    let keys = |logins: &Vec<Value>| {
        std::collections::BTreeSet::from_iter(logins.iter().map(|login| login["access_key_id"].to_string()))
            .len()
    };
    let logins = eventually(|| logins_where("session_name", "renewing"), |logins| keys(logins) >= 4);
    assert!(logins.iter().all(|login| login["accepted"] == true), "{logins:?}");
    assert_eq!(failed_requests(&weir), [""; 0]);
}

#[test]
fn the_test_names_the_step_that_fails() {
    let without_credentials = Weir::start_with(&[], &variables(&[]));
    let test = tested(&without_credentials, connection("AWS_MSK_IAM", json!({})));
    assert_fails_at(&test, "credentials", &["no AWS credentials were found"]);
    let test = tested(&without_credentials, connection("AWS_MSK_IAM", json!({"profile": "nowhere"})));
    assert_fails_at(&test, "credentials", &["the AWS profile nowhere"]);
    let test = tested(&Weir::start(&[]), connection("OAUTHBEARER", json!({})));
    assert_fails_at(&test, "credentials", &["sasl.aws.region"]);

    let weir = Weir::start_with(&[], &with_access_key());
    let test = tested(&weir, connection("AWS_MSK_IAM", json!({"role_arn": msk("denied_role_arn")})));
    assert_fails_at(&test, "credentials", &[msk("denied_role_arn"), "AccessDenied"]);
    for mechanism in MECHANISMS {
        let test = tested(&weir, connection(mechanism, json!({"region": "us-east-2"})));
        assert_fails_at(&test, "login", &["Access denied"]);
        assert_eq!(test["steps"][3]["outcome"], "passed", "{test}");
    }
}

#[test]
fn a_stored_access_key_is_never_shown_and_goes_nowhere_new() {
    let weir = Folder::new().start(json!({}), &variables(&[]));
    let mut written = connection("AWS_MSK_IAM", json!({}));
    written["sasl"]["username"] = msk("access_key_id").into();
    written["sasl"]["password"] = msk("secret_access_key").into();
    register(&weir, "default", written);
    wait_until_reached(&weir, "default");
    let mut shown = weir.json("/connection")["connection"].take();
    let said = format!("{shown}{}{}", weir.admin.get("/api/v1/audit").text(), weir.log());
    assert!(!said.contains(msk("secret_access_key")));
    assert_passes(&tested(&weir, shown.clone()));
    shown["sasl"]["aws"]["role_arn"] = msk("role_arn").into();
    assert_mentions(weir.put("/connection", shown).problem(400, "invalid_request"), &["give it again"]);
}

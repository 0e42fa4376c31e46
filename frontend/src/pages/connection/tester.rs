//! Testing a connection, and the test's result.

use leptos::prelude::*;
use weir_client::connections::test_connection;
use weir_model::connections::{Allowance, ClusterRegistration, ConnectionTest, TestOutcome, TestStepName};

use crate::components::badge::{self, Tone};
use crate::components::form::{Checked, Form};
use crate::components::{icon, layout, states, text};
use crate::format;

#[derive(Clone, Copy)]
pub struct ConnectionTester {
    form: Form,
    result: RwSignal<Option<ConnectionTest>>,
}

impl ConnectionTester {
    pub fn new() -> Self {
        Self { form: Form::new(), result: RwSignal::new(None) }
    }

    pub fn button(self, request: impl Fn() -> Checked<ClusterRegistration> + 'static) -> AnyView {
        let test = move |_| {
            self.result.set(None);
            match request() {
                Ok(request) => {
                    self.form.send(test_connection(&request), move |result| self.result.set(Some(result)))
                }
                Err(fault) => self.form.fail(&fault),
            }
        };
        view! {
            <button type="button" aria-disabled=move || self.form.is_sending.get().to_string() on:click=test>
                {icon::PULSE.view()}
                "Test the connection"
            </button>
        }
        .into_any()
    }

    pub fn view(self) -> AnyView {
        let content = move || match (self.result.get(), self.form.is_sending.get()) {
            (Some(result), _) => outcome(result),
            (None, true) => {
                states::empty(icon::CLOCK, "Testing…", "Weir waits up to six seconds for a broker to answer.")
            }
            (None, false) => states::empty(
                icon::PULSE,
                "Not tested",
                "A test shows which connection step fails and which features are unavailable on this \
                 cluster. It changes nothing.",
            ),
        };
        view! {
            <section class="card padded stack" aria-label="Test" aria-live="polite">
                {self.form.alert()}
                {content}
            </section>
        }
        .into_any()
    }
}

fn outcome(test: ConnectionTest) -> AnyView {
    let line = |badge: AnyView, title: String, detail: String| {
        view! {
            <li>
                {badge}<div class="two-lines">
                    <strong>{title}</strong>
                    {text::dim(detail)}
                </div>
            </li>
        }
    };
    let steps = test.steps.into_iter().map(|step| {
        let tone = match step.outcome {
            TestOutcome::Passed => Tone::Good,
            TestOutcome::Failed => Tone::Bad,
            TestOutcome::Skipped => Tone::Neutral,
        };
        let title =
            if step.name == TestStepName::Tls { "TLS".into() } else { format::word(step.name.as_str()) };
        line(badge::badge(tone, format::word(step.outcome.as_str())), title, step.detail)
    });
    let was_asked = !test.features.is_empty();
    let limits = test.features.into_iter().filter_map(|feature| {
        let badge = match feature.allowed {
            Allowance::All => return None,
            Allowance::Some => badge::badge(Tone::Warning, "Limited"),
            Allowance::None => badge::badge(Tone::Bad, "Unavailable"),
            Allowance::Unknown => badge::badge(Tone::Neutral, "Unknown"),
        };
        Some(line(badge, feature.feature, feature.detail))
    });
    let limits: Vec<_> = limits.collect();
    let limits = was_asked.then(|| match limits.is_empty() {
        true => states::banner("good", icon::CHECK, "Kafka's ACLs allow every feature of Weir.".into()),
        false => view! {
            <h2>"Features that Kafka's ACLs or the brokers limit"</h2>
            <ul class="checks" aria-label="Limited features">
                {limits}
            </ul>
        }
        .into_any(),
    });
    let facts = [("Kafka cluster id", test.kafka_id), ("Principal", test.principal)]
        .into_iter()
        .filter_map(|(label, value)| Some((label, text::code(value?))));
    view! {
        {test
            .notices
            .into_iter()
            .map(|notice| states::banner("warning", icon::ALERT, notice.message))
            .collect_view()}
        <ul class="checks" aria-label="Steps">
            {steps.collect_view()}
        </ul>
        {was_asked.then(|| layout::facts(facts))}
        {limits}
    }
    .into_any()
}

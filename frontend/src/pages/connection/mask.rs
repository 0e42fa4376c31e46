//! The fields of a new mask, with a recent record as it would then be shown.

use std::time::Duration;

use leptos::prelude::*;
use leptos::task::spawn_local;
use weir_client::schemas::try_mask;
use weir_model::Problem;
use weir_model::decoding::{MaskRule, MaskTrial};

use crate::api;
use crate::components::form::{Checked, Field, Suggest};
use crate::components::names::NameKind;
use crate::components::{icon, states};
use crate::pages::{ClusterName, records};

const TYPING_PAUSE: Duration = Duration::from_millis(400);

#[derive(Clone, Copy)]
pub struct MaskFields {
    topics: Field,
    fields: Field,
}

impl MaskFields {
    pub fn new(topics: &str) -> Self {
        Self { topics: Field::new("Topics", topics), fields: Field::new("Fields", "") }
    }

    pub fn read(self) -> Checked<MaskRule> {
        let topics = self.topics.filled()?;
        let fields = self
            .fields
            .filled()?
            .lines()
            .map(str::trim)
            .filter(|line| !line.is_empty())
            .map(str::to_owned)
            .collect();
        Ok(MaskRule { topics, fields })
    }

    pub fn view(self, cluster: ClusterName) -> AnyView {
        let preview = RwSignal::new(None);
        let rule = Memo::new(move |_| self.read().ok());
        Effect::new(move || {
            preview.set(None);
            let Some(typed) = rule.get() else { return };
            let call = try_mask(&cluster.read_value(), &typed);
            let ask = move || {
                spawn_local(async move {
                    let answer = api::send(call).await;
                    if rule.try_get_untracked().flatten() == Some(typed) {
                        preview.set(Some(answer));
                    }
                })
            };
            let timer = set_timeout_with_handle(ask, TYPING_PAUSE);
            on_cleanup(move || timer.map_or((), |timer| timer.clear()));
        });
        view! {
            {self.topics.suggesting(Suggest::One(NameKind::Topic), "A topic name or pattern, in which * matches any text.")}
            {self.fields.lines(
                "Enter one field per line, such as value.card.number or headers.authorization. Users with \
                 the permission to unmask records can still see these fields.",
            )}
            <div class="stack" aria-live="polite">{move || preview.get().map(outcome)}</div>
        }
        .into_any()
    }
}

fn outcome(answer: Result<MaskTrial, Problem>) -> AnyView {
    let MaskTrial { topic, record, notices } = match answer {
        Ok(preview) => preview,
        Err(problem) => return states::banner("warning", icon::ALERT, problem.detail),
    };
    let warnings = notices.into_iter().map(|notice| states::banner("warning", icon::ALERT, notice.message));
    let shown = topic.zip(record).map(|(topic, record)| {
        view! {
            <p class="dim">{format!("A recent record of {topic}, as an operator would see it:")}</p>
            {records::overview(&record)}
        }
    });
    (warnings.collect_view(), shown).into_any()
}

//! The teams, and the form that edits one.

use leptos::prelude::*;
use weir_client::access::{delete_team, list_roles, list_teams, list_users, put_team};
use weir_model::access::{EVERY_NAME, Grant, Team, TeamDefinition};

use super::{Names, describe_scope, has_every_name, pattern_fields};
use crate::api;
use crate::components::form::{self, Field, Form};
use crate::components::list::List;
use crate::components::table::Column;
use crate::components::{badge, editing, icon, states, text};
use crate::remote::{Remote, Watch};

pub fn view() -> AnyView {
    let list = List {
        label: "Teams",
        what: "the teams",
        call: list_teams(),
        watch: Watch::Edits,
        search: Some("Filter by name"),
        filters: &[],
        sort: "name",
        key: |team: &Team| team.name.clone(),
        empty: (icon::GROUPS, "No teams", "A user can do nothing until a team gives them a role."),
    };
    list.view(editing::add_button("Add a team", || edit(None)), || {
        let roles = |team: &Team| {
            let grants = team.grants.iter().map(|grant| {
                view! {
                    <span>
                        <strong>{grant.role.clone()}</strong>
                        " "
                        {text::dim(describe_grant(grant))}
                    </span>
                }
            });
            view! { <div class="two-lines">{grants.collect_view()}</div> }
        };
        vec![
            Column::new("Team", |team: &Team| text::name(&team.name)).sort("name"),
            Column::new("Roles", roles).class("prose"),
            Column::new("Members", |team: &Team| super::tags(team.members.clone())).class("prose"),
            Column::new("Identity provider groups", |team: &Team| super::tags(team.provider_groups.clone()))
                .class("prose")
                .minor(),
            Column::unlabelled("Actions", buttons),
        ]
    })
}

fn describe_grant(Grant { role, clusters, topics, groups, connectors }: &Grant) -> String {
    // Such a grant covers every connector, whatever its patterns for them are.
    let administers = role == "administrator"
        && [clusters, topics, groups].into_iter().all(|patterns| has_every_name(patterns));
    describe_scope(clusters, topics, groups, (!administers).then_some(connectors.as_slice()))
}

fn buttons(team: &Team) -> AnyView {
    if team.from_configuration {
        return badge::tag("weir.yaml");
    }
    let edited = team.clone();
    let name = team.name.clone();
    let version = team.version.clone();
    let consequence = "The team's members and their API tokens lose the team's roles immediately.";
    let delete = move || {
        editing::confirm_deletion(
            format!("Delete the team {name}"),
            consequence,
            delete_team(&name).if_match(&version),
            "The team is deleted.",
        )
    };
    editing::row_buttons([
        editing::button("Edit", &team.name, move || edit(Some(edited.clone()))),
        editing::button("Delete", &team.name, delete),
    ])
}

#[derive(Clone, Copy)]
struct GrantFields {
    role: Field,
    patterns: [Names; 4],
}

impl GrantFields {
    fn new(grant: &Grant) -> Self {
        Self {
            role: Field::new("Role", grant.role.clone()),
            patterns: pattern_fields(&grant.clusters, &grant.topics, &grant.groups, &grant.connectors),
        }
    }

    fn fresh() -> Self {
        let every = vec![EVERY_NAME.to_owned()];
        Self::new(&Grant {
            role: "viewer".into(),
            clusters: every.clone(),
            topics: every.clone(),
            groups: every.clone(),
            connectors: every,
        })
    }

    fn read(&self) -> Grant {
        let [clusters, topics, groups, connectors] = self.patterns.map(Names::read);
        Grant { role: self.role.text(), clusters, topics, groups, connectors }
    }
}

fn edit(team: Option<Team>) {
    let title = team.as_ref().map_or("Add a team".into(), |team| format!("Edit the team {}", team.name));
    editing::open("wide", title, move || {
        let roles = Remote::fixed(Watch::Nothing, api::with_max_limit(list_roles()));
        let team = team.clone();
        states::loaded(roles, "the roles", move || {
            let names = roles
                .data
                .get_untracked()
                .iter()
                .flat_map(|page| &page.items)
                .map(|role| role.name.clone())
                .collect();
            editor(team.clone(), StoredValue::new(names))
        })
    });
}

fn editor(team: Option<Team>, roles: StoredValue<Vec<String>>) -> AnyView {
    let form = Form::new();
    let is_new = team.is_none();
    let owner = Owner::current().unwrap_or_default();
    let team = team.unwrap_or_default();
    let version = (!is_new).then_some(team.version);
    let name = Field::new("Name", team.name);
    let mapped =
        Field::new("Identity provider groups", team.provider_groups.join("\n")).sent_as("provider_groups");
    let members = RwSignal::new(team.members.into_iter().collect());
    let users = Remote::fixed(Watch::Nothing, api::with_max_limit(list_users()));
    let grants = RwSignal::new(
        team.grants.iter().map(GrantFields::new).chain(is_new.then(GrantFields::fresh)).collect::<Vec<_>>(),
    );
    let row = move |grant: GrantFields| {
        let fields = [grant.role.choice(roles.get_value().into_iter().map(|name| (name.clone(), name)))]
            .into_iter()
            .chain(grant.patterns.map(Names::pattern_input));
        view! {
            <div class="grant" role="group" aria-label="Grant">
                {form::row(fields)}
                <button
                    type="button"
                    class="quiet square"
                    aria-label="Remove this grant"
                    on:click=move |_| grants.write().retain(|other| other.role.value != grant.role.value)
                >
                    {icon::CLOSE.view()}
                </button>
            </div>
        }
    };
    let fields = view! {
        {is_new.then(|| name.input(""))}
        <For each=move || grants.get() key=|grant| grant.role.value children=row />
        <p class="dim">
            "Separate patterns with commas. * matches any text, and an empty field matches nothing. "
            <button
                type="button"
                class="link"
                on:click=move |_| grants.write().push(owner.with(GrantFields::fresh))
            >
                "Grant another role"
            </button>
        </p>
        {users
            .show(move |page| form::boxes(
                "Members",
                members,
                page.items.iter().map(|user| user.name.clone()),
            ))}
        {mapped.lines("Enter one group per line. Users who are in one of these single sign-on or directory \
            groups are also members of this team.")}
    };
    form.view(fields.into_any(), "Save", move || {
        let definition = TeamDefinition {
            members: Some(members.get().into_iter().collect()),
            provider_groups: Some(provider_groups(&mapped.text())),
            grants: grants.read().iter().map(GrantFields::read).collect(),
        };
        editing::put(form, put_team(&name.filled()?, &definition), version.as_deref(), "The team is saved.");
        Ok(())
    })
}

/// A directory's name for a group has commas itself, and only such a name has an equals sign.
fn provider_groups(typed: &str) -> Vec<String> {
    let names =
        typed.lines().flat_map(|line| line.splitn(if line.contains('=') { 1 } else { usize::MAX }, ','));
    names.map(str::trim).filter(|name| !name.is_empty()).map(str::to_owned).collect()
}

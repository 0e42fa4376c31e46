//! Users, teams, roles and tokens.

use weir_model::Page;
use weir_model::access::{
    PermissionInfo, Role, RoleDefinition, Team, TeamDefinition, Token, TokenInput, User, UserInput,
    UserUpdate,
};

endpoints! {
    Get "/permissions"
    list_permissions() -> Page<PermissionInfo>;

    Get "/roles"
    list_roles() -> Page<Role>;

    Put "/roles/{name}"
    put_role(name) body(RoleDefinition) -> Role;

    Delete "/roles/{name}"
    delete_role(name) -> ();

    Get "/teams"
    list_teams() -> Page<Team>;

    Get "/teams/{name}"
    find_team(name) -> Team;

    Put "/teams/{name}"
    put_team(name) body(TeamDefinition) -> Team;

    Delete "/teams/{name}"
    delete_team(name) -> ();

    Get "/tokens"
    list_tokens() -> Page<Token>;

    Post "/tokens"
    create_token() body(TokenInput) -> Token;

    Delete "/tokens/{id}"
    revoke_token(id) -> ();

    Get "/users"
    list_users() -> Page<User>;

    Post "/users"
    create_user() body(UserInput) -> User;

    Patch "/users/{name}"
    update_user(name) body(UserUpdate) -> User;

    Delete "/users/{name}"
    delete_user(name) -> ();
}

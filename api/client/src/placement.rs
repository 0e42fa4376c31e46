//! Reassignments and leader elections.

use weir_model::changes::Change;
use weir_model::placement::{
    AssignmentQuery, Assignments, LeaderElection, Reassignment, ReassignmentChange, Reassignments,
};

endpoints! {
    Get "/clusters/{cluster}/reassignments"
    find_reassignments(cluster) -> Reassignments;

    Get "/clusters/{cluster}/assignments"
    export_assignments(cluster) query(query: AssignmentQuery) -> Assignments;

    Post "/clusters/{cluster}/reassignments"
    preview_reassignment(cluster) body(Reassignment) -> Change;

    Post "/clusters/{cluster}/reassignment-changes"
    preview_reassignment_change(cluster) body(ReassignmentChange) -> Change;

    Post "/clusters/{cluster}/leader-elections"
    preview_leader_election(cluster) body(LeaderElection) -> Change;
}

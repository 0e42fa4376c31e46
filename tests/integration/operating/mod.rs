//! Running a cluster: moving partitions, and settings at run time.

mod hazards;
mod moves;
mod settings;

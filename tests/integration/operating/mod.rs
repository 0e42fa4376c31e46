//! Running a cluster: moving partitions, and settings at run time.

mod moves;
mod settings;

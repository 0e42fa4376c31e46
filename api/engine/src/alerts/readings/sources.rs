//! The measure of a source.

use super::{About, Level, Reading, Scene, Subject, reach_of_topics};
use crate::history::DAY;
use crate::sources::{Definition, Standing};

impl<'a> Scene<'a> {
    pub(super) fn losses(self, source: &'a Definition, standing: &'a Standing) -> Reading<'a> {
        let recent = standing.losses.iter().filter(|at| self.outlook.at - **at < DAY).count();
        let about = move || About {
            title: format!("The source {} has lost records", source.name),
            detail: standing.last_loss.clone(),
            topic: Some(source.topic.clone()),
            reach: reach_of_topics(&[&source.topic]),
            link: self.links.to(&format!("/sources/{}", source.name)),
        };
        Reading::new(Subject::Source(source.name.clone()), Level::Value(recent as i64), true, about)
    }
}

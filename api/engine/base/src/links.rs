//! Addresses of the app's pages, without the base path.

use weir_model::names::to_segment;

#[derive(Clone, Copy)]
pub struct Links<'a>(pub &'a str);

impl Links<'_> {
    /// `page` is empty, or starts with a slash.
    pub fn to(self, page: &str) -> String {
        format!("/clusters/{}{page}", to_segment(self.0))
    }

    pub fn group(self, name: &str) -> String {
        self.to(&format!("/groups/{}", to_segment(name)))
    }

    pub fn topic(self, name: &str, tab: &str) -> String {
        self.to(&format!("/topics/{}{tab}", to_segment(name)))
    }

    pub fn broker(self, id: i32) -> String {
        self.to(&format!("/brokers/{id}"))
    }

    pub fn connector(self, connect: &str, name: &str) -> String {
        self.to(&format!("/connectors/{}/{}", to_segment(connect), to_segment(name)))
    }

    pub fn principal(self, name: &str) -> String {
        self.to(&format!("/principals/{}", to_segment(name)))
    }

    pub fn source(self, name: &str) -> String {
        self.to(&format!("/sources/{}", to_segment(name)))
    }

    pub fn records_from(self, topic: &str, partition: i32, offset: i64) -> String {
        self.topic(topic, &format!("/records?partition={partition}&from=offset&offset={offset}"))
    }

    /// Without an id, the search for hanging transactions.
    pub fn transaction(self, id: Option<&str>) -> String {
        let query = id.map_or("hanging=true".into(), |id| format!("search={}", to_segment(id)));
        self.to(&format!("/transactions?{query}"))
    }
}

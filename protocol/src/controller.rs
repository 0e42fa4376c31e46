//! Sends a change to the cluster's metadata through one broker, and never through two at once.

use crate::client::retrying;
use crate::wire::Api;
use crate::{Budget, Client, ErrorCode, Result};

impl Client {
    /// A KRaft broker forwards the request. In ZooKeeper mode it refuses and names the controller.
    pub(crate) async fn ask_controller<A: Api, T>(
        &self,
        budget: &Budget,
        build: impl Fn(i16) -> A,
        read: impl Fn(A::Response) -> Result<T>,
    ) -> Result<T> {
        let ask = async |broker| read(self.node(broker)?.call(budget, &build).await?);
        retrying(budget, || async {
            let controller = self.metadata_of(&[], budget).await?.controller;
            match (ask(self.responsive_broker().unwrap_or(-1)).await, controller) {
                (Err(refusal), Some(controller)) if refusal.is(ErrorCode::NOT_CONTROLLER) => {
                    ask(controller).await
                }
                (answer, _) => answer,
            }
        })
        .await
    }
}

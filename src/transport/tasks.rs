//! The background tasks of one connection, which all end with it.

use tokio::runtime::Handle;
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;

#[derive(Clone)]
pub struct Tasks {
    stop: CancellationToken,
    /// Drop guards spawn too, and may run on a thread outside the runtime.
    runtime: Handle,
}

impl Tasks {
    pub fn on_this_runtime() -> Self {
        Self { stop: CancellationToken::new(), runtime: Handle::current() }
    }

    pub fn spawn(&self, work: impl Future<Output = ()> + Send + 'static) -> JoinHandle<Option<()>> {
        self.runtime.spawn(self.stop.clone().run_until_cancelled_owned(work))
    }

    pub fn stop(&self) {
        self.stop.cancel();
    }

    pub async fn stopped(&self) {
        self.stop.cancelled().await;
    }
}

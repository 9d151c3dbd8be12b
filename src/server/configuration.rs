//! How the settings reach the server: at its start, sent on a change, or asked for.

use lsp_server::{RequestId, Response};
use lsp_types::notification::{DidChangeConfiguration, Notification, ShowMessage};
use lsp_types::request::{RegisterCapability, WorkspaceConfiguration};
use lsp_types::{
    ConfigurationItem, ConfigurationParams, MessageType, Registration, RegistrationParams,
    ShowMessageParams,
};
use serde_json::{Map, Value, json};

use super::client::Client;
use super::settings::Settings;
use super::transport;

const SECTION: &str = "derivcheck";

#[derive(Default)]
pub struct Configuration {
    pub settings: Settings,
    /// The initialization options, which hold where the section is silent.
    initial: Map<String, Value>,
    /// The request for the section whose answer is awaited.
    asked: Option<RequestId>,
}

impl Configuration {
    pub fn new(options: &Value) -> Self {
        let mut configuration = Self::default();
        if let Some(ours) = ours(options)
            && configuration.adopt(ours)
        {
            configuration.initial = ours.clone();
        }
        configuration
    }

    /// Once the client is ready for requests.
    pub fn start(&mut self, client: Client) {
        if client.registers_configuration {
            let registrations = vec![Registration {
                id: SECTION.into(),
                method: DidChangeConfiguration::METHOD.into(),
                register_options: Some(json!({ "section": SECTION })),
            }];
            transport::ask::<RegisterCapability>(RegistrationParams { registrations });
        }
        self.ask(client);
    }

    /// A client may send every server the settings of any, or none and wait to be asked.
    pub fn changed(&mut self, settings: &Value, client: Client) {
        match ours(settings) {
            Some(ours) => {
                self.asked = None;
                self.adopt(ours);
            }
            None => self.ask(client),
        }
    }

    pub fn answered(&mut self, response: Response) {
        if self.asked.take_if(|id| *id == response.id).is_some()
            && let Some(section) = json!(response)["result"][0].as_object()
        {
            self.adopt(section);
        }
    }

    fn ask(&mut self, client: Client) {
        let items = vec![ConfigurationItem { scope_uri: None, section: Some(SECTION.into()) }];
        let ask = || transport::ask::<WorkspaceConfiguration>(ConfigurationParams { items });
        self.asked = client.gives_configuration.then(ask);
    }

    /// Says whether the settings were usable.
    fn adopt(&mut self, section: &Map<String, Value>) -> bool {
        let mut all = self.initial.clone();
        all.extend(section.clone());
        let refuse = |cause| {
            let message = format!("derivcheck's settings were ignored: {cause}");
            transport::notify::<ShowMessage>(ShowMessageParams {
                typ: MessageType::WARNING,
                message,
            });
        };
        Settings::read(all).map(|settings| self.settings = settings).map_err(refuse).is_ok()
    }
}

/// Our settings in `value`, in their section or bare.
fn ours(value: &Value) -> Option<&Map<String, Value>> {
    let bare = || value.as_object().filter(|it| it.keys().any(|key| Settings::has(key)));
    value[SECTION].as_object().or_else(bare)
}

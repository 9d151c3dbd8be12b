//! Code actions for a client that takes them only as commands, which the server then carries out.

use lsp_types::{
    ApplyWorkspaceEditParams, CodeAction, CodeActionOrCommand, CodeActionParams, Command,
};
use serde_json::{Value, json};

use super::actions;
use super::analysis::Analysis;
use super::client::APPLY;

/// The actions at a place, in the form that the client takes.
pub fn offered(analysis: &Analysis, params: CodeActionParams) -> Vec<CodeActionOrCommand> {
    let client = analysis.subject.client;
    let in_its_form = |action: CodeAction| {
        if client.takes_action_literals {
            return Some(action.into());
        }
        let edit =
            ApplyWorkspaceEditParams { label: Some(action.title.clone()), edit: action.edit? };
        let command = Command::new(action.title, APPLY.into(), Some(vec![json!(edit)]));
        client.applies_edits.then(|| command.into())
    };
    actions::offered(analysis, params).into_iter().filter_map(in_its_form).collect()
}

/// What `workspace/executeCommand` with these parameters asks to be done.
pub fn edit_of(params: &Value) -> Option<ApplyWorkspaceEditParams> {
    (params["command"] == APPLY).then_some(())?;
    serde_json::from_value(params["arguments"][0].clone()).ok()
}

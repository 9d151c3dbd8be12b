//! What the client can do, and what it is offered.

use lsp_types::{ClientCapabilities, CodeActionKind, MarkupKind, TextDocumentSyncKind};
use serde_json::{Value, json};

use super::text::Encoding;

pub const FIX_ALL: CodeActionKind = CodeActionKind::new("source.fixAll.derivcheck");
pub const APPLY: &str = "derivcheck.applyEdit";

#[derive(Clone, Copy, Debug, Default)]
pub struct Client {
    pub encoding: Encoding,
    pub shows_markdown: bool,
    /// An edit can name the version of the text that it is meant for.
    pub takes_versioned_edits: bool,
    /// It takes an action with its edit, and not only a command.
    pub takes_action_literals: bool,
    pub applies_edits: bool,
    /// It can be asked for its settings.
    pub gives_configuration: bool,
    /// It can be asked to say when they change.
    pub registers_configuration: bool,
    /// It asks for an action's edit once the action is chosen.
    pub resolves_edits: bool,
    pub refreshes_hints: bool,
    /// It wants `derivcheck/status`.
    pub shows_status: bool,
}

impl Client {
    pub fn of(capabilities: &ClientCapabilities) -> Self {
        let (text, workspace) = (&capabilities.text_document, &capabilities.workspace);
        let encodings = || capabilities.general.as_ref()?.position_encodings.as_deref();
        let formats = || text.as_ref()?.hover.as_ref()?.content_format.as_ref();
        let actions = || text.as_ref()?.code_action.as_ref();
        let literals = || actions()?.code_action_literal_support.as_ref();
        let resolved = || literals().and(actions()?.resolve_support.as_ref());
        let registers = || workspace.as_ref()?.did_change_configuration?.dynamic_registration;
        let versioned = || workspace.as_ref()?.workspace_edit.as_ref()?.document_changes;
        let refreshes = || workspace.as_ref()?.inlay_hint.as_ref()?.refresh_support;
        let status = || capabilities.experimental.as_ref()?["derivcheckStatus"].as_bool();
        Self {
            encoding: Encoding::among(encodings().unwrap_or_default()),
            shows_markdown: formats().is_some_and(|it| it.contains(&MarkupKind::Markdown)),
            takes_versioned_edits: versioned() == Some(true),
            takes_action_literals: literals().is_some(),
            applies_edits: workspace.as_ref().and_then(|it| it.apply_edit) == Some(true),
            gives_configuration: workspace.as_ref().and_then(|it| it.configuration) == Some(true),
            registers_configuration: registers() == Some(true),
            resolves_edits: resolved().is_some_and(|it| it.properties.contains(&"edit".into())),
            refreshes_hints: refreshes() == Some(true),
            shows_status: status() == Some(true),
        }
    }

    /// The result of `initialize`.
    pub fn offer(&self) -> Value {
        let mut offer = json!({
            "serverInfo": { "name": "derivcheck", "version": env!("CARGO_PKG_VERSION") },
            "capabilities": {
                "positionEncoding": self.encoding.kind(),
                "textDocumentSync": {
                    "openClose": true,
                    "change": TextDocumentSyncKind::INCREMENTAL,
                    "save": true,
                },
                "notebookDocumentSync": {
                    "notebookSelector": [
                        { "notebook": "jupyter-notebook", "cells": [{ "language": "markdown" }] },
                    ],
                    "save": true,
                },
                "codeActionProvider": {
                    "codeActionKinds": [CodeActionKind::QUICKFIX, FIX_ALL],
                    "resolveProvider": true,
                },
                "hoverProvider": true,
                "definitionProvider": true,
                "inlayHintProvider": true,
            },
        });
        if !self.takes_action_literals {
            let capabilities = &mut offer["capabilities"];
            capabilities["codeActionProvider"] = self.applies_edits.into();
            capabilities["executeCommandProvider"] = json!({ "commands": [APPLY] });
        }
        offer
    }
}

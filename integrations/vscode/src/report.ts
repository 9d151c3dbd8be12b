// The typeset report, in a panel that follows its file as that is edited.

import { posix } from "node:path";

import * as vscode from "vscode";

import { activeFile, type Server } from "./server";

/** Each new page is typeset afresh, so one is not made for every key. */
const REFRESH_DELAY_MS = 500;

export class Report implements vscode.Disposable {
  private shown: { panel: vscode.WebviewPanel; uri: vscode.Uri } | undefined;
  private timer: NodeJS.Timeout | undefined;
  private readonly listener: vscode.Disposable;

  constructor(private readonly server: Server) {
    this.listener = server.onStatus(({ uri }) => {
      if (uri !== this.shown?.uri.toString()) return;
      clearTimeout(this.timer);
      this.timer = setTimeout(() => void this.refresh(), REFRESH_DELAY_MS);
    });
  }

  async open(): Promise<void> {
    const uri = activeFile() ?? this.shown?.uri;
    const html = uri && (await this.server.report(uri));
    if (!uri || !html) {
      void vscode.window.showInformationMessage("Open a Markdown, LaTeX, notebook or step file to see its report.");
      return;
    }
    const panel = this.shown?.panel ?? this.newPanel();
    this.shown = { panel, uri };
    panel.title = `derivcheck: ${posix.basename(uri.path)}`;
    panel.webview.html = html;
    panel.reveal(undefined, true);
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.listener.dispose();
    this.shown?.panel.dispose();
  }

  private newPanel(): vscode.WebviewPanel {
    const where = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true };
    const options = { enableFindWidget: true, localResourceRoots: [] };
    const panel = vscode.window.createWebviewPanel("derivcheck.report", "derivcheck", where, options);
    panel.onDidDispose(() => (this.shown = undefined));
    return panel;
  }

  private async refresh(): Promise<void> {
    const shown = this.shown;
    // An edit may overtake the request, and then its own status brings another.
    const html = shown && (await this.server.report(shown.uri).catch(() => null));
    if (html && shown === this.shown) shown.panel.webview.html = html;
  }
}

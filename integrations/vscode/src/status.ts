// The count in the status bar, for the file being edited.

import * as vscode from "vscode";

import { activeFile, type Server, type Status } from "./server";

export class StatusBar implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem("count", vscode.StatusBarAlignment.Left);
  private readonly statuses = new Map<string, Status>();
  private readonly listeners: vscode.Disposable[];

  constructor(server: Server) {
    this.item.name = "derivcheck";
    this.item.command = "derivcheck.openReport";
    const update = (): void => {
      this.show(this.statuses.get(activeFile()?.toString() ?? ""));
    };
    const forget = ({ uri }: { uri: vscode.Uri }): void => {
      this.statuses.delete(uri.toString());
      update();
    };
    this.listeners = [
      server.onStatus((status) => {
        this.statuses.set(status.uri, status);
        update();
      }),
      server.onStop(() => {
        this.statuses.clear();
        update();
      }),
      vscode.window.onDidChangeActiveTextEditor(update),
      vscode.window.onDidChangeActiveNotebookEditor(update),
      vscode.workspace.onDidCloseTextDocument(forget),
      vscode.workspace.onDidCloseNotebookDocument(forget),
    ];
  }

  dispose(): void {
    vscode.Disposable.from(this.item, ...this.listeners).dispose();
  }

  private show(status: Status | undefined): void {
    if (!status || status.links + status.errors + status.warnings === 0) {
      this.item.hide();
      return;
    }
    const counts: [string, number][] = [
      ["error", status.errors],
      ["warning", status.warnings],
      ["check", status.holding],
      ["question", status.unchecked],
    ];
    const shown = counts.filter(([icon, count]) => count > 0 || icon === "check");
    this.item.text = ["derivcheck", ...shown.map(([icon, count]) => `$(${icon}) ${count}`)].join(" ");
    this.item.tooltip = `${status.summary}\nOpen the typeset report`;
    this.item.accessibilityInformation = { label: `derivcheck: ${status.summary}` };
    this.item.show();
  }
}

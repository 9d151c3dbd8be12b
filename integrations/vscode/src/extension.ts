import * as vscode from "vscode";

import { Report } from "./report";
import { Server } from "./server";
import { StatusBar } from "./status";

let server: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const started = new Server(context.extensionUri);
  const report = new Report(started);
  server = started;
  context.subscriptions.push(
    report,
    new StatusBar(started),
    vscode.commands.registerCommand("derivcheck.openReport", () => report.open()),
    vscode.commands.registerCommand("derivcheck.restart", () => started.restart()),
    vscode.commands.registerCommand("derivcheck.fixAll", () =>
      vscode.commands.executeCommand("editor.action.sourceAction", {
        kind: "source.fixAll.derivcheck",
        apply: "first",
      }),
    ),
  );
}

export async function deactivate(): Promise<void> {
  await server?.close();
}

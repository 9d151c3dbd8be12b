// The language server: which program it is, when it runs, and what it adds to the protocol.

import { existsSync } from "node:fs";

import * as vscode from "vscode";
import { LanguageClient, State, type StaticFeature } from "vscode-languageclient/node";

/** What the last check of a file came to. */
export interface Status {
  uri: string;
  errors: number;
  warnings: number;
  links: number;
  holding: number;
  unchecked: number;
  summary: string;
}

const LANGUAGES = ["markdown", "quarto", "rmd", "mdx", "latex", "tex", "restructuredtext", "toml"];
const DOCUMENTS = [
  ...LANGUAGES.flatMap((language) => ["file", "untitled"].map((scheme) => ({ scheme, language }))),
  // VS Code knows some of these languages only through other extensions.
  { scheme: "file", pattern: "**/*.{qmd,rmd,Rmd,mdx,ltx,rst,toml}" },
  { scheme: "vscode-notebook-cell", language: "markdown" },
];

const WANTS_STATUS: StaticFeature = {
  fillClientCapabilities(capabilities) {
    capabilities.experimental = { derivcheckStatus: true };
  },
  initialize: () => undefined,
  getState: () => ({ kind: "static" }),
  clear: () => undefined,
};

export class Server {
  private readonly statuses = new vscode.EventEmitter<Status>();
  private readonly stops = new vscode.EventEmitter<void>();
  readonly onStatus = this.statuses.event;
  readonly onStop = this.stops.event;
  private readonly log = vscode.window.createOutputChannel("derivcheck", { log: true });
  private readonly listeners: vscode.Disposable[];
  private client: LanguageClient | undefined;

  constructor(private readonly extension: vscode.Uri) {
    this.listeners = [
      vscode.workspace.onDidOpenTextDocument(() => this.startIfNeeded()),
      vscode.workspace.onDidChangeConfiguration(async (change) => {
        if (change.affectsConfiguration("derivcheck.path")) await this.restart();
      }),
    ];
    void this.startIfNeeded();
  }

  /** The HTML report of a file or notebook, or null if it is not one that is checked. */
  async report(uri: vscode.Uri): Promise<string | null> {
    if (!this.client?.isRunning()) return null;
    const textDocument = { uri: this.client.code2ProtocolConverter.asUri(uri) };
    return this.client.sendRequest<string | null>("derivcheck/report", { textDocument });
  }

  async restart(): Promise<void> {
    await this.stop();
    await this.startIfNeeded();
  }

  async close(): Promise<void> {
    await this.stop();
    vscode.Disposable.from(...this.listeners, this.statuses, this.stops, this.log).dispose();
  }

  private async startIfNeeded(): Promise<void> {
    const isOurs = (document: vscode.TextDocument): boolean => vscode.languages.match(DOCUMENTS, document) > 0;
    if (this.client || !vscode.workspace.textDocuments.some(isOurs)) return;
    const command = this.program();
    const client = new LanguageClient(
      "derivcheck",
      { command, args: ["server"] },
      {
        documentSelector: DOCUMENTS,
        initializationOptions: () => vscode.workspace.getConfiguration("derivcheck"),
        outputChannel: this.log,
      },
    );
    this.client = client;
    client.registerFeature(WANTS_STATUS);
    client.onNotification("derivcheck/status", (status: Status) => {
      this.statuses.fire({ ...status, uri: client.protocol2CodeConverter.asUri(status.uri).toString() });
    });
    client.onDidChangeState(({ newState }) => {
      if (newState === State.Stopped) this.stops.fire();
    });
    try {
      await client.start();
    } catch (error) {
      const advice = "Set derivcheck.path to the program, or clear it to use the extension's own.";
      void vscode.window.showErrorMessage(`Cannot run ${command}: ${String(error)}. ${advice}`);
    }
  }

  private async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    await client?.dispose().catch((error: unknown) => {
      this.log.warn(`The server did not stop in order: ${String(error)}`);
    });
  }

  private program(): string {
    const name = process.platform === "win32" ? "derivcheck.exe" : "derivcheck";
    const own = vscode.Uri.joinPath(this.extension, "bin", name).fsPath;
    return vscode.workspace.getConfiguration("derivcheck").get<string>("path", "") || (existsSync(own) ? own : name);
  }
}

/** The file being edited; for a cell, its notebook. */
export function activeFile(): vscode.Uri | undefined {
  const text = vscode.window.activeTextEditor?.document.uri;
  return text && text.scheme !== "vscode-notebook-cell" ? text : vscode.window.activeNotebookEditor?.notebook.uri;
}

import { workspace } from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

let client: LanguageClient | undefined;

export function activate(): Promise<void> {
  const command = workspace.getConfiguration("dino").get("dinoc", "dinoc");
  const documentSelector = [{ scheme: "file", language: "dino" }];
  client = new LanguageClient("dino", "Dino", { command, args: ["lsp"] }, { documentSelector });
  return client.start();
}

export function deactivate(): Promise<void> | undefined {
  return client?.stop();
}

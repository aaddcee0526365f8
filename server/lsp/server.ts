import { createConnection, type Connection } from "vscode-languageserver/node";

/** Serves on this process's stdin and stdout, or on the given connection. */
export function startServer(connection: Connection = createConnection(process.stdin, process.stdout)): void {
  connection.onInitialize(() => ({ capabilities: {} }));
  connection.listen();
}

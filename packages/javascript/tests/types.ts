// Checked by tsc, and never run: what the types must take, and what they must refuse.

import { type Memory, type Sandbox, type Store, serve } from "mnemotest";

class Notes implements Store {
  constructor(readonly sandbox: Sandbox) {}
  write(memory: Memory): string {
    return memory.id;
  }
  async *read(context: string): AsyncIterable<string> {
    yield context;
  }
}

class OpensLater {
  private constructor(readonly dir: string) {}
  static async open(sandbox: Sandbox): Promise<OpensLater> {
    return new OpensLater(sandbox.dir);
  }
  async write(): Promise<void> {}
}

class ReadsNumbers {
  write(): void {}
  read(): number[] {
    return [];
  }
}

serve(Notes, { name: "notes", version: "1", edition: 2, parallel: true });
serve(OpensLater, { name: "notes", version: "1" });
// @ts-expect-error: a store must have `write`.
serve(class {}, { name: "notes", version: "1" });
// @ts-expect-error: a memory is a text.
serve(ReadsNumbers, { name: "notes", version: "1" });
// @ts-expect-error: the fields of `hello` have the protocol's names.
serve(Notes, { name: "notes", version: "1", ownerParts: ["user"] });

/** Keeps the last `maxBytes` of a stream, in constant memory. */
export class Tail {
  readonly #maxBytes: number;
  #chunks: Buffer[] = [];
  #length = 0;
  /** How many bytes were ever written. */
  total = 0;

  constructor(maxBytes: number) {
    this.#maxBytes = maxBytes;
  }

  readonly write = (chunk: Buffer): void => {
    this.#chunks.push(chunk);
    this.#length += chunk.length;
    this.total += chunk.length;
    while (this.#length - (this.#chunks[0]?.length ?? 0) >= this.#maxBytes) {
      this.#length -= this.#chunks.shift()?.length ?? 0;
    }
  };

  bytes(): Buffer {
    return Buffer.concat(this.#chunks).subarray(-this.#maxBytes);
  }

  text(): string {
    return this.bytes().toString();
  }
}

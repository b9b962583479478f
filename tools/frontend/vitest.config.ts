import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

const path = (relative: string) => fileURLToPath(new URL(relative, import.meta.url));

export default defineConfig({
  root: path("../.."),
  resolve: { alias: { $: path("reflex") } },
  test: {
    dir: "tests/frontend",
    environment: "jsdom",
    pool: "vmThreads", // loads jsdom once for all files, and still isolates them
    globals: true, // Testing Library needs a global afterEach to unmount what a test rendered
    cache: false,
  },
});

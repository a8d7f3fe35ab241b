import { on } from "node:events";
import { type MessagePort, parentPort } from "node:worker_threads";
import { readPage } from "./page.js";
import { claimPages, type Job, type Reply } from "./pages.js";
import { withPdf } from "./pdfium.js";

// An error ends the thread, and the main one reads the pages that are then missing.
const port = parentPort as MessagePort;
for await (const [job] of on(port, "message") as AsyncIterable<[Job]>) {
  await withPdf(job.bytes, async (pdf) => {
    for (const index of claimPages(job, pdf.pageCount)) {
      port.postMessage({ id: job.id, index, page: readPage(pdf, index) } satisfies Reply);
    }
  });
}

import { PDFiumModule } from "@hyzyla/pdfium";

type Call =
  | "malloc"
  | "free"
  | `FPDF_${"InitLibrary" | "LoadMemDocument" | "GetLastError" | "CloseDocument" | "GetPageCount" | "GetMetaText"}`
  | `FPDF_${"GetFormType" | "LoadPage" | "ClosePage" | "GetPageBoundingBox"}`
  | `FPDFPage_${"CountObjects" | "GetObject" | "GetRotation" | "Flatten"}`
  | `FPDFPageObj_${"GetType" | "GetBounds"}`
  | `FPDFText_${"LoadPage" | "ClosePage" | "CountChars" | "GetUnicode" | "GetLooseCharBox"}`
  | `FPDFText_${"IsGenerated" | "IsHyphen" | "HasUnicodeMapError"}`;

/** PDFium's C interface. The package's own classes give no positions, and its wrappers cost more than these calls. */
export interface Pdfium {
  call: Record<Call, (...numbers: number[]) => number>;
  /** Memory moves when it grows, so a view of it must not be kept across calls. */
  memory: { HEAPU8: Uint8Array; HEAPF32: Float32Array };
  /** Room for a call's results. */
  scratch: number;
}

export interface OpenPdf {
  pdfium: Pdfium;
  handle: number;
  pageCount: number;
  title: string;
}

const SCRATCH_BYTES = 1024;
const NEEDS_PASSWORD = 4;
const UNKNOWN_PROTECTION = 5;

let started: Promise<Pdfium> | undefined;

async function start(): Promise<Pdfium> {
  const quiet = () => {};
  const module = await PDFiumModule({ print: quiet, printErr: quiet } as never);
  const call = module.wasmExports as Pdfium["call"];
  call.FPDF_InitLibrary();
  return { call, memory: module as unknown as Pdfium["memory"], scratch: call.malloc(SCRATCH_BYTES) };
}

/** Opens the file for the time of `use`. */
export async function withPdf<Result>(bytes: Uint8Array, use: (pdf: OpenPdf) => Promise<Result>): Promise<Result> {
  started ??= start();
  const pdfium = await started;
  const { call, memory, scratch } = pdfium;
  try {
    const address = call.malloc(bytes.length);
    memory.HEAPU8.set(bytes, address);
    const handle = call.FPDF_LoadMemDocument(address, bytes.length, 0);
    try {
      if (!handle) throw new Error(reasonOf(call.FPDF_GetLastError()));
      memory.HEAPU8.set(Buffer.from("Title\0"), scratch);
      const titleBytes = call.FPDF_GetMetaText(handle, scratch, scratch + 8, SCRATCH_BYTES - 8);
      const titleEnd = titleBytes > SCRATCH_BYTES - 8 ? 0 : scratch + 6 + titleBytes;
      const title = Buffer.from(memory.HEAPU8.subarray(scratch + 8, titleEnd)).toString("utf16le");
      return await use({ pdfium, handle, pageCount: call.FPDF_GetPageCount(handle), title });
    } finally {
      call.FPDF_CloseDocument(handle);
      call.free(address);
    }
  } catch (error) {
    if ((error as Error).name !== "RuntimeError") throw error;
    // After a trap its memory cannot be trusted, so the next file gets a new instance.
    started = undefined;
    throw new Error("it is damaged, or too complex to read", { cause: error });
  }
}

function reasonOf(code: number): string {
  if (code === NEEDS_PASSWORD) return "it needs a password";
  return code === UNKNOWN_PROTECTION
    ? "it is locked by a certificate or rights management"
    : "it is damaged, or is not a PDF file";
}

import { childOf, childrenOf, type Element, findAll, prefixedAttribute } from "../../files/markup.js";
import type { OfficePart } from "../../files/office.js";
import type { Block, Content } from "../content.js";
import { drawingBlocks } from "./drawing.js";

const RUNNING_PLACEHOLDERS = /^(ftr|hdr|dt|sldNum)$/;

const placeholderOf = (shape: Element) => childOf(shape, "nvSpPr", "nvPr", "ph")?.attributes.type ?? "";
const isTitle = (shape: Element) => /title/i.test(placeholderOf(shape)) && placeholderOf(shape) !== "subTitle";

/** The title, then the other shapes in the order that a screen reader takes. */
function slideBlocks(slide: OfficePart | undefined): Block[] {
  if (!slide) return [];
  return childrenOf(childOf(slide.parse(), "cSld", "spTree"))
    .filter((shape) => !RUNNING_PLACEHOLDERS.test(placeholderOf(shape)))
    .sort((a, b) => Number(isTitle(b)) - Number(isTitle(a)))
    .flatMap((shape) => drawingBlocks(shape, slide));
}

/** Slides in the order of the show, which their file names do not follow, each with its speaker notes. */
export function readPptx(main: OfficePart): Content {
  const warnings: string[] = [];
  const sections = findAll(childOf(main.parse(), "sldIdLst"), "sldId").map((entry, index) => {
    const slide = main.linked(prefixedAttribute(entry, "id"));
    const blocks = [...slideBlocks(slide), ...slideBlocks(slide?.linked("notesSlide"))];
    if (!slide) warnings.push(`slide ${index + 1} is missing from the file`);
    return { slide: index + 1, blocks };
  });
  return { sections, warnings };
}

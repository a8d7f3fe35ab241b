import type { PinnedFile } from "../../files/download.js";

function jar(coordinates: string, sha256: string): PinnedFile {
  const [group = "", artifact, version] = coordinates.split(":");
  const name = `${artifact}-${version}.jar`;
  const url = `https://repo.maven.apache.org/maven2/${group.replaceAll(".", "/")}/${artifact}/${version}/${name}`;
  return { name, url, sha256 };
}

export const JARS = {
  /** Every one of MultiPL-E's prompts imports it. */
  functions: [jar("org.javatuples:javatuples:1.2", "2eda5b19d9820e1cc2f69fcd01639a715a673c11f8507e3d1ed593cf765d5e0a")],
  /** The two that DevQualityEval's projects depend on, and JaCoCo with what it needs. */
  projects: [
    jar(
      "org.junit.platform:junit-platform-console-standalone:1.8.2",
      "dc498f234228f81c818becfb6b7f71f73df2b0e995f93f25c05fced0c77e6356",
    ),
    jar("org.apache.commons:commons-lang3:3.14.0", "7b96bf3ee68949abb5bc465559ac270e0551596fa34523fddf890ec418dde13c"),
    jar("org.jacoco:org.jacoco.core:0.8.13", "514c23df6cfd015d7d83c10a792e35ab68a7b7e82f3d6a3a4481762c132e33a9"),
    jar("org.ow2.asm:asm:9.8", "876eab6a83daecad5ca67eb9fcabb063c97b5aeb8cf1fca7a989ecde17522051"),
    jar("org.ow2.asm:asm-commons:9.8", "3301a1c1cb4c59fcc5292648dac1d7c5aed4c0f067dfbe88873b8cdfe77404f4"),
    jar("org.ow2.asm:asm-tree:9.8", "14b7880cb7c85eed101e2710432fc3ffb83275532a6a894dc4c4095d49ad59f1"),
  ],
};

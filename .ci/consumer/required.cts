import fairmark = require("fairmark");

console.log(fairmark.passAtK(2, 1, 1));

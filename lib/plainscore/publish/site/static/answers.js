// The answer boxes. Their keys come from the same functions as those of ps.check.
(() => {
  const unstopped = (text) => text.trim().replace(/\.$/, "");

  // Reads 0.25, 0,25, 1/4 and 25%. A comma before three digits may also mark thousands.
  function readings(text) {
    const plain = unstopped(text).replace(/[−–]/g, "-").replace(/\s/g, "");
    const [, top, bottom] = plain.match(/^(.+)\/(.+)$/) ?? [];
    if (top) return [readings(top)[0] / readings(bottom)[0]];
    const digits = plain.replace(/%$/, "");
    const numbers = [Number(digits.replace(",", ".") || NaN)];
    if (/^-?[1-9]\d{0,2}(,\d{3})+(\.\d*)?$/.test(digits)) numbers.push(Number(digits.replaceAll(",", "")));
    return digits === plain ? numbers : numbers.map((number) => number / 100);
  }

  function agrees(text, right, tolerance) {
    if (typeof right === "number") return readings(text).some((n) => Math.abs(n - right) <= tolerance);
    return unstopped(text).toLowerCase() === unstopped(String(right)).toLowerCase();
  }

  // What is wrong with one field, or nothing.
  function fault(text, { name, value }, tolerance) {
    if (Array.isArray(value)) {
      const spaced = value.some((member) => /\s/.test(member));
      const joined = value.some((member) => /\band\b/i.test(member));
      const listed = joined ? unstopped(text) : unstopped(text).replace(/[\s,](and|&)\s/gi, ",");
      const given = listed.replace(/["'{}[\]]/g, "").split(spaced ? /[,;]/ : /[,;\s]/).filter((one) => one.trim());
      const extra = given.filter((one) => !value.some((member) => agrees(one, member, tolerance)));
      if (extra.length) return { says: `Leave out: ${extra.map((one) => one.trim()).join(", ")}.` };
      const whole = value.every((member) => given.some((one) => agrees(one, member, tolerance)));
      return whole ? undefined : { says: "Something is missing." };
    }
    // Where the box asks for a percentage, the sign only repeats the unit.
    if (/%|per ?cent/i.test(name)) text = text.replace("%", "");
    if (agrees(text, value, tolerance)) return undefined;
    if (typeof value !== "number") return { name };
    const [number] = readings(text);
    if (Number.isNaN(number)) return { name, says: "The answer is a number." };
    // As in ps.check: the answer is a share, and the number is 100 times it, but for rounding.
    const near = Math.abs(number - 100 * value) <= Math.min(0.5, 10 * value) + 1e-9;
    if (value > 0 && value < 1 && near) return { name, says: "Give a share from 0 to 1, not a percentage." };
    const rounded = number && [2, 3].some((decimals) => number === +value.toFixed(decimals));
    return { name, says: rounded ? "Give more decimals." : "" };
  }

  function verdict(form) {
    const { parts, tolerance, hint } = JSON.parse(atob(form.dataset.key));
    const fields = [...form.querySelectorAll("input, select")];
    if (fields.some((field) => !field.value.trim())) return ["blank", "○ Give your answer first."];
    const found = fields.map((field, index) => fault(field.value, parts[index], tolerance));
    fields.forEach((field, index) => field.setAttribute("aria-invalid", Boolean(found[index])));
    const faults = found.filter(Boolean);
    if (!faults.length) return ["right", "✓ Right."];
    const where = parts.length > 1 ? `Look again at: ${faults.map(({ name }) => name).join(", ")}.` : "";
    const remarks = [where, ...new Set(faults.map(({ says }) => says))].filter(Boolean);
    return ["wrong", ["✗ Not yet.", ...remarks, `Hint: ${hint}`].join(" ")];
  }

  addEventListener("submit", (event) => {
    const form = event.target;
    if (!form.matches(".ps-answer")) return;
    event.preventDefault();
    const status = form.querySelector("[role=status]");
    [status.dataset.verdict, status.textContent] = verdict(form);
  });
  // A verdict is about the answer that was checked, so it goes when that answer changes.
  addEventListener("input", ({ target }) => {
    const status = target.closest(".ps-answer")?.querySelector("[role=status]");
    if (!status) return;
    target.removeAttribute("aria-invalid");
    delete status.dataset.verdict;
    status.textContent = "";
  });
})();

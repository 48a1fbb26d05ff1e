// How points are drawn, as in svm_qp.plots: colour and shape give the class, the outline the role.

export const [AT_ZERO, FREE, AT_BOUND, LEFT_OUT] = [0, 1, 2, 3];

/** A crowd gets smaller dots. */
export const dotRadius = (n, em) => em * Math.min(0.55, Math.max(0.2, 1.2 / (n || 1) ** 0.25));

export function stroke(pen, colour, width, dash = [], path) {
  Object.assign(pen, { strokeStyle: colour, lineWidth: width });
  pen.setLineDash(dash);
  path ? pen.stroke(path) : pen.stroke();
}

export function fill(pen, colour, alpha = 1, path) {
  Object.assign(pen, { fillStyle: colour, globalAlpha: alpha });
  path ? pen.fill(path, "evenodd") : pen.fill();
  pen.globalAlpha = 1;
}

export function circle(pen, x, y, r) {
  pen.beginPath();
  pen.arc(x, y, r, 0, 2 * Math.PI);
}

export function segment(pen, from, to) {
  pen.beginPath();
  pen.moveTo(...from);
  pen.lineTo(...to);
}

/** A closed path through corners at the given radii in turn: a triangle, or a star. */
export function polygon(pen, x, y, corners, ...radii) {
  pen.beginPath();
  for (let k = 0; k < corners; k++) {
    const [angle, r] = [(2 * Math.PI * k) / corners, radii[k % radii.length]];
    pen.lineTo(x + r * Math.sin(angle), y - r * Math.cos(angle));
  }
  pen.closePath();
}

export function cross(pen, look, x, y, r) {
  segment(pen, [x - r, y - r], [x + r, y + r]);
  pen.moveTo(x - r, y + r);
  pen.lineTo(x + r, y - r);
  stroke(pen, look.ink, Math.max(1.2, 0.3 * r));
}

/** What goes under a dot where 0 < α < C. Rings are drawn first, so they hide no neighbour. */
export function ring(pen, look, x, y, r) {
  circle(pen, x, y, 1.85 * r);
  fill(pen, look.paper);
  stroke(pen, look.ink, Math.max(1.2, 0.22 * r));
}

/** Pale where α = 0, and outlined where α = C. `kind` may be unknown. */
export function dot(pen, look, x, y, r, sign, kind) {
  sign > 0 ? polygon(pen, x, y, 3, 1.35 * r) : circle(pen, x, y, r);
  if (kind === LEFT_OUT) return stroke(pen, look.muted, 1);
  fill(pen, sign ? look.classes[+(sign > 0)] : look.muted, kind === AT_ZERO ? 0.6 : 1);
  if (kind === AT_BOUND) stroke(pen, look.ink, Math.max(1, 0.2 * r));
}

export function halo(pen, look, x, y, r) {
  circle(pen, x, y, r);
  stroke(pen, look.mark, 0.17 * look.em);
}

export function star(pen, look, x, y, r) {
  polygon(pen, x, y, 10, r, 0.45 * r);
  fill(pen, look.mark);
  stroke(pen, look.ink, 0.08 * look.em);
}

export const lines = {
  boundary: (pen, look, path) => stroke(pen, look.ink, 0.17 * look.em, [], path),
  margin: (pen, look, path) =>
    stroke(pen, look.ink, 0.085 * look.em, [0.45 * look.em, 0.3 * look.em], path),
  slack: (pen, look) => stroke(pen, look.muted, 0.1 * look.em, [0.1 * look.em, 0.2 * look.em]),
};

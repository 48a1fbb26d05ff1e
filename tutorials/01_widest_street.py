# %% [markdown]
r"""
# 1. The widest street

Many lines separate two groups of points. A support vector machine (SVM) picks the one with the most room on either side, and finding that line turns out to be a *convex* problem: one that a computer solves reliably, with a proof that nothing better exists.

After this tutorial you will be able to

- measure the room that a line leaves, and turn "the most room" into a quadratic program;
- say what makes a problem convex, and why that matters;
- solve a small SVM by hand, and any separable one with CVXPY.

You need NumPy and the dot product. Allow 30 to 45 minutes. Run one cell at a time with Shift+Enter, and wherever it says **Predict**, commit to an answer before you go on. A wrong guess teaches more than no guess. To hide the stored results first, choose *Clear Outputs of All Cells* in JupyterLab's Edit menu. Code that only draws can be skimmed.
"""

# %%
import math

import cvxpy as cp
import matplotlib.pyplot as plt
import numpy as np
from feedback import mark  # marks the exercises; it lives beside this notebook

import svm_qp as sq

np.set_printoptions(precision=3, suppress=True)
BLUE, RED, GREEN = "#0072B2", "#D55E00", "#009E73"

# %% [markdown]
r"""
## Too many lines

We have $n$ points $x_i$, the rows of `X`, each with a label $y_i$ that is $+1$ or $-1$. A linear classifier is a vector $w$ and a number $b$. It computes

$$f(x) = w \cdot x + b$$

and answers $+1$ where $f(x)$ is positive and $-1$ elsewhere. The boundary $f(x) = 0$ is a line in the plane, and a hyperplane in general. With these labels, "point $i$ is on the correct side" is one inequality for both classes: $y_i f(x_i) \gt 0$.

Each point's coordinates are called its *features*. Here are eight points with two features, which we will call *the toy*, and three classifiers that get all eight right.
"""

# %%
X = np.array([[1, 1.5], [2, 1.5], [3, 1.5], [4, 1.5], [1, 0.5], [2, 0.5], [3, 0.5], [4, 0.5]])
y = np.array([1, 1, 1, 1, -1, -1, -1, -1])

lines = {
    "A": (np.array([-1.0, 4.0]), -1.5),
    "B": (np.array([0.0, 10.0]), -13.0),
    "C": (np.array([0.0, 1.0]), -1.0),
}


def draw(ax, w, b, title):
    ax.scatter(*X[y > 0].T, color=RED, marker="^", s=60, zorder=3)
    ax.scatter(*X[y < 0].T, color=BLUE, marker="o", s=60, zorder=3)
    across = np.array([0.0, 5.0])
    ax.plot(across, -(w[0] * across + b) / w[1], color="black")
    ax.set(xlim=(0.3, 4.7), ylim=(0, 2), aspect="equal", title=title)


figure, axes = plt.subplots(1, 3, figsize=(10, 2.2), layout="constrained")
for ax, (name, (w, b)) in zip(axes, lines.items(), strict=True):
    draw(ax, w, b, f"line {name}")
figure.suptitle("triangles are +1, circles are −1")
plt.show()

# %% [markdown]
r"""
> **Predict.** The points are measurements, and the next ones will be a little different. Which line would you trust with them? Then a subtler question: which line has the largest $y_i f(x_i)$ at its worst point?
"""

# %%
for name, (w, b) in lines.items():
    print(f"line {name}: smallest y f(x) = {np.min(y * (X @ w + b)):g}")

# %% [markdown]
r"""
Your eye chose C, but B scores **2** against **0.5**. The score is fooled by scale: multiply $w$ and $b$ by a thousand and the line stays where it is, while $f$ grows a thousandfold. We need a true distance.

## How far is a point from a line?

If $x$ and $z$ are both on the line, then $w \cdot (x - z) = f(x) - f(z) = 0$. So $w$ is perpendicular to the line. Any point $x$ can therefore be reached by starting from its foot $z$ on the line and walking some signed distance $r$ along $w$:

$$x = z + r \frac{w}{\lVert w \rVert}.$$

Apply $f$ to both sides, and use $f(z) = 0$:

$$f(x) = f(z) + r \frac{w \cdot w}{\lVert w \rVert} = r \lVert w \rVert, \qquad \text{so} \qquad r = \frac{f(x)}{\lVert w \rVert}.$$
"""

# %%
w, b, x = np.array([3.0, 4.0]), -10.0, np.array([3.2, 2.6])
unit = w / np.linalg.norm(w)
r = (w @ x + b) / np.linalg.norm(w)
z = x - r * unit

figure, ax = plt.subplots(figsize=(5.5, 3.6))
ax.axline(z, slope=-w[0] / w[1], color="black")
ax.plot(*np.transpose([z, x]), "o--", color=RED)
ax.arrow(0.8, 1.9, *unit, color=GREEN, width=0.02, length_includes_head=True)
notes = {"x": x, "z": z, f"r = {r:g}": (x + z) / 2, "w / ‖w‖": (1.3, 2.5), "f = 0": (2.9, 0.3)}
for text, place in notes.items():
    ax.annotate(text, place, xytext=(10, -3), textcoords="offset points")
ax.set(xlim=(0, 4.5), ylim=(0, 3.2), aspect="equal")
ax.set_title(f"f(x) = {w @ x + b:g} and ‖w‖ = {np.linalg.norm(w):g}")
plt.show()

# %% [markdown]
r"""
The length $\lVert w \rVert = \sqrt{w \cdot w}$ has cancelled the scale. Now think of the line as the middle of a street that grows on both sides until it touches a point. Its width is twice the smallest distance:

$$\text{width} = 2 \min_i \frac{y_i f(x_i)}{\lVert w \rVert}.$$

> **Predict.** Rank the three streets by width. How wide can a street between these two rows possibly be?
"""

# %%
figure, axes = plt.subplots(1, 3, figsize=(10, 2), layout="constrained")
for ax, (name, (w, b)) in zip(axes, lines.items(), strict=True):
    closest = np.min(y * (X @ w + b))
    width = 2 * closest / np.linalg.norm(w)
    print(f"line {name}: width {width:.3f}")

    draw(ax, w, b, f"line {name}")
    across = np.array([0.0, 5.0])
    edges = [(level - b - w[0] * across) / w[1] for level in (-closest, closest)]
    ax.fill_between(across, *edges, color=GREEN, alpha=0.25)
plt.show()

# %% [markdown]
r"""
The widths are **0.243**, **0.400** and **1.000**, so the measure now agrees with the eye. It also has a practical meaning: every point could move by anything less than half the width, in any direction, and still be classified correctly.

The width is called the *margin*. (Some books use that word for half of it.) The two edges of the street are also called the margins, and a point on an edge is said to be *on the margin*.

## From "widest" to a quadratic program

We want the $w$ and $b$ that maximise the width. A maximum of a minimum of a ratio is an awkward thing to hand to a solver, but two observations tame it.

**Choose the scale.** Rescaling $w$ and $b$ changes neither the line nor its width. So for any separating line we may choose the scale at which the closest point has $y_i f(x_i) = 1$. Then every point has $y_i f(x_i) \ge 1$, the edges of the street are $f(x) = \pm 1$, and

$$\text{width} = \frac{2}{\lVert w \rVert}.$$

**Turn it over.** Making $2 / \lVert w \rVert$ large is the same as making $\frac12 \lVert w \rVert^2$ small. The square removes a square root, and the half makes the gradient simply $w$.

The result is the **hard-margin SVM**:

$$\min_{w, b} \quad \frac12 \lVert w \rVert^2 \qquad \text{subject to} \qquad y_i (w \cdot x_i + b) \ge 1 \quad \text{for every } i.$$

We no longer demand that some point has exactly 1, and need not: if all had more, we could shrink $w$ and $b$ a little and lower the objective. A quadratic objective with linear constraints is a *quadratic program*, or QP. Mind that the unknowns are $w$ and $b$. Each data point is a *constraint*.

## Why convexity matters

A set is **convex** if it contains the whole segment between any two of its points. A function $g$ is **convex** if its graph never rises above a chord:

$$g(t u + (1 - t) v) \le t g(u) + (1 - t) g(v) \qquad \text{for all } u, v \text{ and } 0 \le t \le 1.$$

A **convex problem** minimises a convex function over a convex set, the *feasible set* of all points that meet the constraints.

> **Predict.** On each of the two curves $u^2/2$ and $u^2/2 + \sin 3u$, we start at five places and take small steps downhill. On which curve do all five walks end at the same place?
"""

# %%
u = np.linspace(-3, 3, 300)
curves = {
    "convex: u²/2": (lambda u: u**2 / 2, lambda u: u),
    "not convex: u²/2 + sin 3u": (
        lambda u: u**2 / 2 + np.sin(3 * u),
        lambda u: u + 3 * np.cos(3 * u),
    ),
}

figure, axes = plt.subplots(1, 2, figsize=(9, 3.4), layout="constrained")
for ax, (title, (g, slope)) in zip(axes, curves.items(), strict=True):
    start = end = np.array([-2.8, -1.2, 0.2, 1.1, 2.4])
    for _ in range(500):
        end = end - 0.05 * slope(end)
    chord = np.array([-2.3, 1.5])
    ax.plot(u, g(u), color="black")
    ax.plot(chord, g(chord), "--", color=GREEN, label="a chord")
    ax.plot(start, g(start), "o", color=BLUE, label="start")
    ax.plot(end, g(end), "*", color=RED, markersize=15, label="end")
    ax.set(title=title, xlabel="u")
axes[0].legend(loc="upper center")
plt.show()

# %% [markdown]
r"""
On the right, where you end depends on where you start. In a convex problem that cannot happen: **every local minimum is a global one.**

*Proof.* Let $u$ be feasible, and suppose some feasible $v$ is better. The segment from $u$ to $v$ is feasible, and along it $g$ lies on or below a chord that falls from $g(u)$ to $g(v)$. So there are better points as close to $u$ as you like, and $u$ is not a local minimum. ∎

Our problem is convex. Each constraint is linear in $(w, b)$, so it allows a half-space, and an intersection of half-spaces is convex. For the objective, multiply out both sides to find

$$t \lVert u \rVert^2 + (1 - t) \lVert v \rVert^2 - \lVert t u + (1 - t) v \rVert^2 = t (1 - t) \lVert u - v \rVert^2 \ge 0.$$

This says more. If two different $w$ were optimal, their midpoint would be feasible and strictly better. So **the optimal $w$ is unique**, and $b$ is too, since the street touches both classes and has no room to slide.

## The toy by hand

Write $w = (w_1, w_2)$, and take the two points above each other at horizontal position $k$. Their constraints are

$$k w_1 + 1.5 w_2 + b \ge 1 \qquad \text{and} \qquad -(k w_1 + 0.5 w_2 + b) \ge 1.$$

> **Predict.** Add these two inequalities. What do they say about $w_2$? Can you finish from there?

The sum is $w_2 \ge 2$. So every feasible point has $\frac12 (w_1^2 + w_2^2) \ge 2$, with equality only for $w = (0, 2)$. With that $w$ the two constraints read $b \ge -2$ and $b \le -2$, whatever $k$ is. All eight are met by

$$w = (0, 2), \qquad b = -2,$$

which is line C, scaled by two. The objective is $2$ and the width is $2 / \lVert w \rVert = 1$.

Here is the same argument in the space of the *unknowns*, with $w_1$ held at $0$. Each point of this picture is a whole classifier.
"""

# %%
w2 = np.linspace(0, 4.5, 200)
floor, ceiling = 1 - 1.5 * w2, -1 - 0.5 * w2  # each row of points bounds b from one side

figure, ax = plt.subplots(figsize=(6.5, 4))
ax.fill_between(
    w2, floor, ceiling, where=floor <= ceiling, color=GREEN, alpha=0.3, label="feasible"
)
ax.plot(w2, floor, color=RED, label="the triangles need b above this")
ax.plot(w2, ceiling, "--", color=BLUE, label="the circles need b below this")
for level in (0.5, 2, 4.5, 8):
    ax.axvline(math.sqrt(2 * level), color="grey", linestyle=":")
    ax.text(math.sqrt(2 * level), 1.15, f"½‖w‖² = {level}", ha="center")
ax.plot(2, -2, "k*", markersize=15, label="the optimum")
ax.set(xlabel="w₂", ylabel="b", xlim=(0, 4.5), ylim=(-6, 1))
ax.legend(loc="lower left", framealpha=1)
plt.show()

# %% [markdown]
r"""
The objective pulls to the left, and the feasible wedge ends in a corner. Notice also *how* we proved optimality: we added constraints together to get a bound that no feasible point can beat. The next tutorial turns that trick into a method.

## The toy by solver

CVXPY lets you type the formula. You declare the unknowns, an objective and a list of constraints, and it translates them for a numerical solver. `@` is the matrix product, and `cp.multiply` multiplies entry by entry.
"""

# %%
w, b = cp.Variable(2), cp.Variable()

objective = cp.Minimize(0.5 * cp.sum_squares(w))
constraints = [cp.multiply(y, X @ w + b) >= 1]  # eight constraints in one line
model = cp.Problem(objective, constraints)
model.solve(solver="CLARABEL")

print("status   ", model.status)
print("w        ", w.value)
print(f"b         {b.value:.3f}")
print(f"objective {model.value:.3f}")

# %% [markdown]
r"""
It finds w = (**0**, **2**), b = **−2** and the objective **2**, as we did. (If you ever see `-0.`, it is a tiny negative number, rounded.) We name the solver, Clarabel, because CVXPY's default for QPs stops at a looser tolerance. Always read `status` before you read the values.

> **Predict.** Maximising $2 / \lVert w \rVert$ is the same wish. Will CVXPY accept it in that form?
"""

# %%
try:
    cp.Problem(cp.Maximize(2 / cp.norm(w)), constraints).solve(solver="CLARABEL")
except cp.DCPError as error:
    print("Refused:", str(error).split(".")[0])

# %% [markdown]
r"""
No. CVXPY accepts a model only if its rules, called *disciplined convex programming* (DCP), prove it convex: you may minimise a convex function or maximise a concave one (the negative of a convex one), and $2 / \lVert w \rVert$ is neither. Finding the convex way to say what you want is your part of the work.

## The same with `svm_qp`

Now that you have built it, you may import it. A `Problem` holds the data, and `C=math.inf` asks for the hard margin; tutorial 3 explains C. `method="primal"` solves the model that you just typed, and then verifies the answer without trusting the solver.
"""

# %%
problem = sq.Problem(X, y, C=math.inf)
solution = sq.solve(problem, method="primal")
sq.plot(solution)
plt.show()
solution

# %% [markdown]
r"""
The rings, the column `alpha`, the "gap" and "KKT" are the subject of the next tutorial, and "slack" of the one after. A "linear kernel" just means a straight boundary.

> **Predict.** We add one triangle, in three different places: far above at (2.5, 2.5), inside the street at (2.5, 1.1), and off to the side at (6, 1.1). Which of them change the street? Do the last two narrow it equally?
"""

# %%
figure, axes = plt.subplots(1, 3, figsize=(11, 3), layout="constrained")
for ax, point in zip(axes, [(2.5, 2.5), (2.5, 1.1), (6, 1.1)], strict=True):
    more = sq.solve(sq.Problem(np.vstack([X, point]), np.append(y, 1), C=math.inf), "primal")
    print(f"with {point}: width {more.margin:.3f}")
    sq.plot(more, ax=ax, legend=False).set_title(f"a triangle at {point}")
plt.show()

# %% [markdown]
r"""
The far point changes nothing, and the width stays **1.000**: its constraint already held. The point inside squeezes the street to **0.600**. The one at the side is at the same height, yet the street can tilt to make room, and keeps a width of **0.758**.

Only points that touch the street can hold it in place. Those that do are the **support vectors**, ringed in the pictures, and they give the method its name.

To feel this, run `sq.playground()` in a new cell and drag the points. The [playground's page](../docs/playground.md) lists its controls.

## What to remember

- The signed distance from $x$ to the boundary is $f(x) / \lVert w \rVert$.
- Scaling so that the closest points have $y_i f(x_i) = 1$ makes the width $2 / \lVert w \rVert$, and the widest street a QP.
- In a convex problem a local minimum is global. Here it is also unique.

## Exercises

Replace each `...` and run the cell. `mark` tells you whether you are right and, if not, what probably went wrong. There are [worked solutions](solutions/01_widest_street.ipynb), for afterwards.

### Exercise 1.1: signed distances

Return the signed distance of each row of `X` from the boundary $w \cdot x + b = 0$, positive on the side that $w$ points to. It should work for any number of features.
"""


# %%
def signed_distances(X, w, b):
    return ...


mark("1.1", signed_distances)

# %% [markdown]
r"""
### Exercise 1.2: by hand

Class $+1$ has the points $(3, 2)$ and $(4, 1)$, and class $-1$ has $(1, 1)$ and $(0, 2)$. Sketch them, and find the optimal $w$ and $b$ without a solver. Start with the closest pair of opposite points: no street is wider than the distance between them.
"""

# %%
w = ...  # a list of two numbers
b = ...

mark("1.2", w, b)

# %% [markdown]
r"""
### Exercise 1.3: your own SVM

Without looking back, write the hard margin in CVXPY for any `X` and `y`. Return the values of $w$ and $b$.
"""


# %%
def hard_margin(X, y):
    return ...  # w, b


mark("1.3", hard_margin)

# %% [markdown]
r"""
### Exercise 1.4: work backwards

Where can you add one *circle* (class $-1$) to the toy so that the optimum becomes $w = (0, 4)$? There are many answers, but not every point at the right height is one.
"""

# %%
point = ...  # a list of two numbers

mark("1.4", point)

# %% [markdown]
r"""
Next: [2. Duality](02_duality.ipynb), or how to *prove* that a street is the widest.
"""

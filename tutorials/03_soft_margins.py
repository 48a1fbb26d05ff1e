# %% [markdown]
r"""
# 3. Soft margins

Real classes overlap, and then no street is empty. We will prove that it is so, and then let points into the street, at a price.

After this tutorial you will be able to

- give a proof, checkable by hand, that no line separates two classes;
- write the soft-margin SVM in three ways: with slacks, with the hinge loss, and as a dual;
- tell from $\alpha_i$ where a point lies, and compute $b$ correctly;
- say what C does, and audit a published table with the duality gap.

Allow 45 minutes. We build on the Lagrangian and the convex hulls of [tutorial 2](02_duality.ipynb). As always, $f(x) = w \cdot x + b$.
"""

# %%
import math

import cvxpy as cp
import matplotlib.pyplot as plt
import numpy as np
from feedback import mark

import svm_qp as sq

np.set_printoptions(precision=3, suppress=True)
BLUE, RED, GREEN = "#0072B2", "#D55E00", "#009E73"

# %% [markdown]
r"""
## When there is no street

These are the very points of Example 2.4.1 in Theodoridis, Pikrakis, Koutroumbas and Cavouras, *Introduction to Pattern Recognition: A MATLAB Approach*, which we will call *the book*. They are two Gaussian clouds. A second sample from the same clouds is kept aside as a *test set*.
"""

# %%
X, y = sq.datasets.two_gaussians(seed=50)
X_test, y_test = sq.datasets.two_gaussians(seed=100)
n = len(y)

sq.plot(sq.Problem(X, y))
plt.show()

# %% [markdown]
r"""
> **Predict.** What will the solver say about the hard-margin primal? And about its dual, for which $\alpha = 0$ is always feasible?
"""

# %%
w, b = cp.Variable(2), cp.Variable()
primal = cp.Problem(cp.Minimize(0.5 * cp.sum_squares(w)), [cp.multiply(y, X @ w + b) >= 1])
primal.solve(solver="CLARABEL")

a = cp.Variable(n)
D = cp.sum(a) - 0.5 * cp.sum_squares(X.T @ cp.multiply(a, y))
dual = cp.Problem(cp.Maximize(D), [a >= 0, y @ a == 0])
dual.solve(solver="CLARABEL")

print("primal:", primal.status, "   dual:", dual.status)

# %% [markdown]
r"""
The primal is *infeasible* and the dual is *unbounded*. These are two views of one fact: **the convex hulls of the classes share a point.** Suppose that there are weights $\lambda_i \ge 0$, summing to 1 within each class, with

$$\sum_{y_i = +1} \lambda_i x_i = \sum_{y_i = -1} \lambda_i x_i = z.$$

Since $f$ is linear plus a constant, its value at a weighted mean is the weighted mean of its values. If the constraints held, the first sum would give $f(z) \ge 1$ and the second $f(z) \le -1$, which is absurd. In the dual, $\alpha = t \lambda$ is feasible for every $t \ge 0$ and has $w = 0$, so $D = 2t$ grows for ever.

Conversely, if the hulls do not meet, their closest points give a street, as in tutorial 2. So there is always either a street or such a proof, and never both. (This is a form of *Farkas' lemma*.) The conditions on $\lambda$ are linear, so a linear program finds it. We use SciPy's solver here, because it ends at a corner of the feasible set, where most weights are exactly zero.
"""

# %%
weights = cp.Variable(n, nonneg=True)
same_mean = X.T @ cp.multiply(weights, y) == 0
sums = [cp.sum(weights[y > 0]) == 1, cp.sum(weights[y < 0]) == 1]
cp.Problem(cp.Minimize(0), [same_mean, *sums]).solve(solver="SCIPY")  # any feasible point will do

for label in (1, -1):
    rows = np.flatnonzero((y == label) & (weights.value > 1e-9))
    share = weights.value[rows]
    print(f"class {label:+}: rows {rows} with weights {share} have the mean {share @ X[rows]}")

# %% [markdown]
r"""
A handful of rows, and the two means coincide. You could check that on paper, with no faith in any solver. The package raises an error that carries a proof of this kind, and can draw it. Any point of the overlap will do, so it need not be the same one.
"""

# %%
try:
    sq.solve(sq.Problem(X, y, C=math.inf))
except sq.NotSeparableError as error:
    print(error)
    sq.plot(error)
    plt.show()

# %% [markdown]
r"""
## Slack, at a price

Let point $i$ fall short of its margin by a **slack** $\xi_i \ge 0$, and charge $C$ for each unit. This is the **soft-margin SVM**:

$$\min_{w, b, \xi} \quad \frac12 \lVert w \rVert^2 + C \sum_i \xi_i \qquad \text{subject to} \qquad y_i f(x_i) \ge 1 - \xi_i, \qquad \xi_i \ge 0.$$

It is still a convex QP, and it is always feasible, since the slacks can be as large as they need. A point with $0 \lt \xi_i \lt 1$ is inside the street but on its own side. With $\xi_i \gt 1$ it is misclassified. The width of the street is still $2 / \lVert w \rVert$, so $C$ sets the rate at which we trade width for slack.

> **Predict.** We use the book's $C = 0.1$. Will more points have slack than are misclassified, or fewer? By roughly what factor?
"""

# %%
C = 0.1
w, b, xi = cp.Variable(2), cp.Variable(), cp.Variable(n)

objective = cp.Minimize(0.5 * cp.sum_squares(w) + C * cp.sum(xi))
soft = cp.Problem(objective, [cp.multiply(y, X @ w + b) >= 1 - xi, xi >= 0])
soft.solve(solver="CLARABEL")

print("w", w.value, f" b {b.value:.3f}  objective {soft.value:.4f}")
print("with slack:", np.sum(xi.value > 1e-5), "  misclassified:", np.sum(xi.value > 1))

problem = sq.Problem(X, y, C=C)  # the same model, from the package
solution = sq.solve(problem, "primal")
sq.plot(solution)
plt.show()

# %% [markdown]
r"""
**79** points have slack, and only **9** of them are misclassified. The objective is **5.7492**. Each thin segment joins a point to its own margin, and is $\xi_i / \lVert w \rVert$ long.

## The hinge loss

For a given $w$ and $b$, the cheapest slack is the smallest that both constraints allow: $\xi_i = \max(0, 1 - y_i f(x_i))$. Put that into the objective, and the constraints disappear:

$$\min_{w, b} \quad J(w, b) = \frac12 \lVert w \rVert^2 + C \sum_i \max\big(0, 1 - y_i f(x_i)\big).$$

This is the form that machine learning favours: a *regulariser*, which keeps $w$ small, plus a *loss* for each point, here the **hinge loss**.
"""

# %%
m = np.linspace(-2, 3, 501)

figure, ax = plt.subplots(figsize=(7, 3.2))
ax.axvspan(-1, 1, color="0.93", label="the street")
ax.plot(m, np.maximum(0, 1 - m), color=RED, linewidth=2.5, label="hinge loss")
ax.plot(m, m < 0, "--", color="black", label="counting errors")
ax.plot(m, np.log2(1 + np.exp(-m)), ":", color=BLUE, linewidth=2, label="logistic loss, in bits")
ax.set(xlabel="y f(x)", ylabel="loss")
ax.legend()
plt.show()

# %% [markdown]
r"""
We might rather count the errors, but that step is not convex, and minimising it is NP-hard in general. The hinge is convex and lies on or above the step, so the total slack bounds the number of training errors. Unlike the loss of logistic regression, it is *exactly* zero beyond the margin. That is why most points have no say.

> **Predict.** Will the hinge form have the same optimal value as the form with slacks, or only the same $w$?
"""

# %%
hinge = cp.pos(1 - cp.multiply(y, X @ w + b))  # pos(t) is max(0, t)
unconstrained = cp.Problem(cp.Minimize(0.5 * cp.sum_squares(w) + C * cp.sum(hinge)))
unconstrained.solve(solver="CLARABEL")
print("w", w.value, f" b {b.value:.3f}  objective {unconstrained.value:.4f}")

# %% [markdown]
r"""
The same value, **5.7492**. It is the same problem.

## The dual gains a ceiling

There are now two constraints for each point, so two prices: $\alpha_i \ge 0$ for the margin, and $\mu_i \ge 0$ for $\xi_i \ge 0$.

$$\mathcal{L} = \frac12 \lVert w \rVert^2 + C \sum_i \xi_i + \sum_i \alpha_i \big(1 - \xi_i - y_i f(x_i)\big) - \sum_i \mu_i \xi_i.$$

Collect the terms in $\xi$:

$$\mathcal{L} = \frac12 \lVert w \rVert^2 + \sum_i \alpha_i \big(1 - y_i f(x_i)\big) + \sum_i (C - \alpha_i - \mu_i) \xi_i.$$

The first two terms are the hard margin's Lagrangian, and give $w = \sum_i \alpha_i y_i x_i$, the balance and $D(\alpha)$ as before. The last is a straight line in each $\xi_i$, so its minimum is $-\infty$ unless $\mu_i = C - \alpha_i$. Then it vanishes, and all that remains of it is $\mu_i \ge 0$, which says $\alpha_i \le C$:

$$\max_\alpha \quad \sum_i \alpha_i - \frac12 \Big\lVert \sum_i \alpha_i y_i x_i \Big\rVert^2 \qquad \text{subject to} \qquad 0 \le \alpha_i \le C, \qquad \sum_i \alpha_i y_i = 0.$$

Nobody pays more than $C$ for a constraint when slack is on sale at $C$. With $C = \infty$ the ceiling is gone, which is why the package writes the hard margin as `C=math.inf`.

Complementary slackness now comes in two parts:

$$\alpha_i \big(y_i f(x_i) - 1 + \xi_i\big) = 0, \qquad (C - \alpha_i) \xi_i = 0.$$

By the second, $\alpha_i \lt C$ means no slack, so $y_i f(x_i) \ge 1$. By the first, $\alpha_i \gt 0$ means $y_i f(x_i) = 1 - \xi_i \le 1$. Together they give each point one of three roles:

| multiplier | name | where the point is |
|---|---|---|
| $\alpha_i = 0$ | not a support vector | $y_i f(x_i) \ge 1$: outside the street, or on its edge |
| $0 \lt \alpha_i \lt C$ | *free* support vector | $y_i f(x_i) = 1$: exactly on the margin |
| $\alpha_i = C$ | *bound* support vector | $y_i f(x_i) \le 1$: on the edge, in the street, or beyond it |

> **Predict.** Sketch $\alpha_i$ against $y_i f(x_i)$. How many points will be bound, and how many free? Does a badly misclassified point get a larger $\alpha_i$ than one that is barely inside the street?
"""

# %%
solution = sq.solve(problem, "dual")
alpha = solution.alpha
free, bound = (alpha > 0) & (alpha < C), alpha == C
print(f"{np.sum(alpha > 0)} support vectors: {free.sum()} free and {bound.sum()} bound")
print(f"dual value {solution.certificate.dual:.4f}")

sq.plots.kkt(solution)
plt.show()

# %% [markdown]
r"""
There are **82** support vectors. The **79** with slack are bound, and just **3** are free. However wrong a point is, its weight in $w$ is capped at $C$.

(The package puts multipliers *exactly* on 0 and $C$, so the comparisons above are safe. A raw solver does not, and you need a tolerance: see tutorial 8.)

### Getting b right

The formula $b = y_i - w \cdot x_i$ came from $y_i f(x_i) = 1$, which now holds for the *free* support vectors only. Averaging over all support vectors is a common mistake.

> **Predict.** Will that mistake change $b$ by a rounding error, by a few per cent, or beyond recognition?
"""

# %%
votes = y - X @ solution.w  # the b that would put each row on its margin
print("from each free support vector:", votes[free])
print(f"mean over all support vectors: {votes[alpha > 0].mean():.3f}")

sq.check(problem, alpha=alpha, b=votes[alpha > 0].mean())

# %% [markdown]
r"""
The free rows all say **1.858**, and the careless mean says **1.804**. That is close enough to go unnoticed in a picture, and it is not the optimum. `sq.check` recognises this mistake and many others.

If *no* support vector is free, the table above only gives inequalities. Each row then bounds $b$ from one side, and every $b$ in the interval that is left is optimal. The package reports it as `solution.b_interval`, and takes the middle.

## The book's experiment

The book solves this problem for six values of $C$. For $C = 0.1$ it reports 82 support vectors, a training error of 2.25 %, a test error of 3.25 % and a margin of 0.9410.

> **Predict.** As $C$ grows, slack gets dearer. What happens to the width of the street, to the number of support vectors, and to the test error?
"""

# %%
book = {  # for each C, the support vectors and the margin as printed
    0.1: (82, 0.9410),
    0.2: (61, 0.8219),
    0.5: (44, 0.7085),
    1: (37, 0.6319),
    2: (31, 0.6047),
    20: (25, 0.3573),
}
solutions = {C: sq.solve(problem.replace(C=C)) for C in book}

print("    C   support (book)   margin   (book)   train %   test %   gap below 1e-9")
for price, s in solutions.items():
    train, test = 100 * np.mean(s.predict(X) != y), 100 * np.mean(s.predict(X_test) != y_test)
    print(
        f"{price:5}   {len(s.support):7}   ({book[price][0]})   {s.margin:.4f} ({book[price][1]:.4f})"
        f"   {train:7.2f}   {test:6.2f}   {s.certificate.gap < 1e-9}"
    )

figure, axes = plt.subplots(1, 3, figsize=(11, 3.9), layout="constrained")
for ax, price in zip(axes, [0.1, 1, 20], strict=True):
    sq.plot(solutions[price], ax=ax, legend=False, slack=False).set_title(f"C = {price}")
plt.show()

# %% [markdown]
r"""
We reproduce the first row: **82** support vectors, errors of **2.25** % and **3.25** %, and a margin of **0.9411**, within the book's tolerance. As $C$ grows the street narrows and holds fewer points. The test error hardly moves, because the middle of the street hardly does.

But look at the second and fifth rows. We find **60** support vectors where the book has **61**, and **33** where it has **31**, and the margins differ in the second decimal. Who is right?

Duality settles it. The objective $J$ is a convex function plus $\frac12 \lVert w \rVert^2$, so it rises at least as fast as that bowl does when we leave the optimum $w^\star$. For any $w$, $b$ and feasible $\alpha$,

$$\frac12 \lVert w - w^\star \rVert^2 \le J(w, b) - p^\star \le J(w, b) - D(\alpha) = \text{gap},$$

where $p^\star$ is the optimal value and the second step is weak duality.

A gap below $10^{-9}$ thus puts our $w$ within $\sqrt{2 \cdot 10^{-9}} \lt 0.00005$ of the true one, far too close to allow the book's margins in those rows. They are not the optimum; probably the book's solver stopped early. We can say so without having seen its code.

## The path along C

> **Predict.** Think of the two extremes. As $C$ falls towards 0, how many of the points become support vectors? As $C$ grows without end, does the width fall to 0?
"""

# %%
path = sq.path(problem, C=np.logspace(-3, 3, 25))
for s in (path[0], path[-1]):
    print(f"C = {s.problem.C:g}: {len(s.support)} support vectors, width {s.margin:.3f}")

sq.plot(path)
plt.show()

# %% [markdown]
r"""
At the low end slack is nearly free, and the street, **5.991** wide, swallows all **400** points. Every $\alpha_i$ is then $C$, so $w = C \sum_i y_i x_i$, which for these equally large classes points from one class's mean to the other's. At the high end the width levels off at **0.355**: only the total slack still counts, and the line that minimises it has a finite $w$.

So $C$ moves the classifier from "listen to every point equally" to "listen only to the hardest points". Neither end is right in general, and tutorial 7 shows how to choose. Try the slider for C in `sq.playground("two_gaussians")`.

## What to remember

- A point shared by the two hulls proves that no hard margin exists.
- Slacks and the hinge loss are the same problem. In the dual they only add $\alpha_i \le C$.
- Zero, free and bound multipliers mean outside, on and inside the margin. Only the free ones give $b$.

## Exercises

Replace each `...` and run the cell. There are [worked solutions](solutions/03_soft_margins.ipynb).

### Exercise 3.1: a proof by hand

Rows 0 and 1, $(0, 0)$ and $(4, 4)$, are class $+1$. Rows 2 and 3, $(0, 2)$ and $(3, -1)$, are class $-1$. Give the four weights $\lambda_i$ that prove that no line separates them. Write fractions as such, like `1 / 3`.
"""

# %%
weights = ...  # a list of four numbers

mark("3.1", weights)

# %% [markdown]
r"""
### Exercise 3.2: the soft dual

Solve the soft-margin dual in CVXPY, and return $\alpha$.
"""


# %%
def soft_dual(X, y, C):
    return ...


mark("3.2", soft_dual)

# %% [markdown]
r"""
### Exercise 3.3: b, in every case

Return an optimal $b$, given an optimal `alpha` whose entries at a bound are exactly 0 or `C`. Begin with the usual case. Then handle the one with no free support vector: for each of the four combinations of label and bound, work out whether $y_i - w \cdot x_i$ limits $b$ from below or from above.
"""


# %%
def intercept(X, y, alpha, C):
    return ...


mark("3.3", intercept)

# %% [markdown]
r"""
### Exercise 3.4: when soft is hard

For the toy, a large enough $C$ gives exactly the hard margin's $w = (0, 2)$. What is the smallest such $C$? Think of the set of optimal $\alpha$ in tutorial 2 before you reach for a solver.
"""

# %%
smallest_C = ...

mark("3.4", smallest_C)

# %% [markdown]
r"""
Next: [4. Kernels](04_kernels.ipynb), for when the boundary should not be straight at all.
"""

# The deck for one 90-minute lecture. An entry is a chapter's slide, by its title; a chapter's cell,
# by some of its text; or a slide of the lecture's own. No slide but the last shows the truth.
symbols:
  x: a star's position across the wall
  y: a star's position up the wall
  \ell: the left edge
  r: the right edge
  b: the bottom edge
  h: the top edge
  A: the wall's left end
  B: the wall's right end
  N: the number of stars
  m: the smallest $x$
  M: the largest $x$
  w: the width, $r - \ell$
slides:
  - {chapter: 1, slide: "Where is the window?"}
  - chapter: 1
    slide: The data
    text: Eleven stars on a black wall. Where is the frame?
    notes: "Minutes 0 to 5. Have everyone sketch the window, and keep the sketch. The true one comes at the very end."
  - title: A guessing game
    text: "1. One of each pair secretly picks two edges, between 0 and 100.\n2. They read out five random numbers between those.\n3. The other guesses the edges.\n4. Report the numbers' range, divided by the true width."
    notes: "Minutes 5 to 15. The edges should be at least 30 apart, and a phone makes the numbers. List the ratios on the board, and leave them there. Each is below 1, and their mean will be near 2/3. Ask the guessers which numbers they used: most used the smallest and the largest."
  - title: What we know, and what we want
    tex: A < \ell < x < r < B
    text: The wall is known, from −3 to 3 metres. The stars are data. The window's edges are unknown.
    notes: "Minutes 15 to 27. Draw a line on the board, with the five letters in this order. The same holds up the wall, so we can take one axis at a time."
  - {chapter: 1, slide: An indicator turns a statement into a number}
  - {chapter: 1, slide: Being seen is evidence}
  - {chapter: 1, slide: The wall cancels}
  - {chapter: 1, slide: The likelihood of N stars}
  - chapter: 2
    slide: Which stars matter?
    text: The likelihood mentions every star.
    notes: "Minutes 27 to 42. Go slowly: this is the lecture. Take guesses, and give no answer yet."
  - {chapter: 2, slide: Step 1. Solve the indicator for the edges}
  - {chapter: 2, slide: Step 2. Only the strictest condition counts}
  - {chapter: 2, slide: Step 3. The order of the edges comes free}
  - chapter: 2
    slide: "The likelihood, solved for the edges"
    text: Four bounds, and a smooth function between them. A subscript $y$ marks the extremes up the wall.
  - title: Take a vote
    text: "An inner star moves a little. Do the edges' posteriors change?\n\nA new star appears in the very middle. Do they change now?"
    notes: "Minutes 42 to 50. No, and yes. The extremes are the same both times, but the new star raises N, which draws the edges in."
  - title: Our stars, to play with
    explorer: window
    notes: "Drag a white star inside the orange lines, then take it across one. Press “Move the inner stars”, and watch the table stand still. Click between the stars to add some."
  - chapter: 2
    slide: The most likely window is always too small
    text: It ends at the two extremes. The stars cut the true width into $N + 1$ gaps, and it loses the outer two.
    notes: "Go back to the game. Five numbers cut the width into six gaps, which are alike, and the range holds four of them: 2/3. Then break, for minutes 50 to 55."
  - title: "A prior: every window that fits"
    tex: p(\ell, r) \propto \mathbb{I}[A < \ell < r < B]
    text: All that we know in the dark is that the window lies in the wall.
    notes: "Minutes 55 to 63. Draw the triangle of pairs. Multiply by the likelihood on the board, and strike out the condition that the left edge is left of the right one, which the stars already imply."
  - chapter: 3
    slide: "The posterior, one axis at a time"
    notes: Four conditions are left, two for each edge. Ask where the density is highest. It is at the tightest window, in the very corner.
  - chapter: 3
    slide: The posterior piles up against its cliffs
    notes: "A sampler simulates a particle, which the gradient moves towards the dark. Ask where it will end up. Over the cliff, which the gradient gives no warning of. That accident is called a divergence."
  - chapter: 3
    slide: The model as anyone would write it
    notes: "Minutes 63 to 78. Ask the class to find the mistake. There is none: this is exactly the posterior that we derived."
  - chapter: 3
    cell: 'print("Divergences:", naive_idata'
    title: "Before: nearly every trajectory diverges"
    text: Of the sampler's 4,000 trajectories, these fell over a cliff and were abandoned.
    notes: A healthy fit has none.
  - chapter: 3
    slide: Every divergence is on a cliff
    notes: The remaining divergences are on the two cliffs of the other axis.
  - title: How would you fix it?
    text: "Would ten times smaller steps help?\n\nWhat do we know about each edge that the sampler has not been told?"
    notes: Two minutes in pairs. Smaller steps do not help, since a cliff is as high at any step size. We know each edge's bounds, and a sampler that is told them works with an unconstrained variable. That is a reparameterisation.
  - title: The same momentum, with and without a cliff
    explorer: sampler
    notes: "Press Play for one trajectory in each space. Then run the chains, and read the two counts of divergences. The second space has an unconstrained variable for each edge: that is ζ."
  - {chapter: 3, slide: "The repair: tell the sampler the bounds"}
  - chapter: 3
    cell: he.checks.diagnose(transformed_idata, min_ess=1000)
    title: "After: no trajectory diverges"
    text: The report on 16,000 draws. ESS is how many independent draws they are worth, and an R-hat of 1 says that the chains agree.
    notes: The model is the same, and so is its posterior.
  - chapter: 3
    slide: Is that using the data twice?
    text: We could also put the bounds in the prior, which then depends on the data.
    notes: "Minutes 78 to 85. Put the title's question to pairs. The answer is no: this is the posterior from before, times a constant that depends on no parameter. Warn that a prior with an unknown mean would put that mean into the constant, and change the answer."
  - title: The one idea
    text: "An indicator in a likelihood says where the parameters may be.\n\n**Solve it for the parameters**, instead of making a sampler hit it."
    notes: Have each student write down a quantity in their own field that has a hard edge. Then ask them to take out their sketches.
  - chapter: 3
    slide: "Thirty plausible windows, and the true one"
    notes: "Minutes 85 to 90. The truth should look like one more draw, and not sit at the centre. Ask whose sketch was tighter than the truth. Most are."

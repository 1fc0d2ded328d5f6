# The workflow's settings. Edit them here, or override one with `--config key=value`.
# Relative paths start from the folder in which Snakemake is started. docs/workflow.md says more.

# The episodes to judge: a folder (searched recursively), a log or a zip.
episodes: episodes

# A folder of floor files and mota-js projects. By default it is `floors`, if there is such a folder.
# floors: floors

# A folder of result files, which name each episode's condition.
results: null

# Where everything is written.
outputs: outputs

# A Python file whose function `damage` replaces the formula, such as engines/last_blow.py.
engine: null

# The budget of one search, in states. This much fits in 1 GB. Past it, values become brackets.
max_states: 3000000

# Judge episodes on today's floor files and `rules`, and not on the maps in their logs.
use_floor_files: false

# The groups of the error-analysis tables: floor, agent, condition, arm, or any key of the episodes' metadata or
# settings, such as temperature or env.MOTA_PLAN_STEPS.
group_by: [floor, agent, condition]

# The key whose values are compared, such as condition, and the keys in which two paired episodes agree.
compare: null
pair_by: [floor, rep]

# Also compare within each value of this key, such as agent; only with this one value; and only some episodes, such as
# [split=test].
within: null
baseline: null
where: []

# Comparisons say how many more games or floors it would take to find this difference in win rate.
detect: 0.2

# How many floors, those with the most episodes, get all of their figures. The others get only their maps.
figure_floors: 25

# Also write those floors' figures as PDF, and their charts at the width of a column.
floor_pdfs: false

# For towers: the rule set to try first (game, or thesis with any switches), and a floor whose reaching wins.
rules: null
goal: null

# For towers with several endings: the floor of the only one that wins.
ending: null

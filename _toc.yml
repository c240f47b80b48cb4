format: jb-book
root: book/index
parts:
  - caption: Two case studies
    chapters:
      - file: notebooks/case_study_window
      - file: notebooks/case_study_spline
  - caption: Part I. The window
    chapters:
      - file: notebooks/01_stars_through_a_window
      - file: notebooks/02_from_indicators_to_four_numbers
      - file: notebooks/primer
      - file: notebooks/03_the_window_in_pymc
      - file: notebooks/04_the_exact_window
      - file: notebooks/05_checks_that_can_fail
  - caption: Part II. The spline
    chapters:
      - file: notebooks/06_a_prior_over_paths
      - file: notebooks/07_bridges
      - file: notebooks/08_the_spline_in_pymc
      - file: notebooks/09_from_interpolation_to_smoothing
      - file: notebooks/cubic_splines
  - caption: Part III. In the field
    chapters:
      - file: notebooks/10_truncated_censored_rounded
      - file: notebooks/11_soft_edges
      - file: notebooks/12_last_seen
      - file: notebooks/13_when_the_support_moves
      - file: notebooks/14_where_was_the_boar
  - caption: Part IV. Any model
    chapters:
      - file: notebooks/15_many_edges_at_once
      - file: notebooks/16_solving_by_machine
      - file: notebooks/17_when_there_is_no_bound
      - file: notebooks/18_exact_totals
      - file: notebooks/19_hidden_counts
  - caption: Your own problem
    chapters:
      - file: notebooks/solver_guide
      - file: notebooks/field_guide
      - file: notebooks/your_window
      - file: notebooks/your_path
  - caption: Teaching
    chapters:
      - file: book/teaching
      - file: book/projects
  - caption: Reference
    chapters:
      - file: book/notation
      - file: book/checking
      - file: book/installing
      - file: book/package
      - file: book/data
      - file: book/references

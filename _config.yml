title: Hard Edges
author: ""

only_build_toc_files: true
# only_build_toc_files ignores hidden directories, and would execute the notebooks inside .venv.
exclude_patterns: [".*", ".*/**", "_build", "node_modules"]

execute:
  execute_notebooks: cache

bibtex_bibfiles: [book/references.bib]

parse:
  # What JupyterLab also understands.
  myst_enable_extensions: [dollarmath, deflist]

html:
  # The book has no public address yet. When it has one, set it here and nowhere else.
  baseurl: ""
  extra_footer: Text and figures under CC BY 4.0, code under the MIT licence. The data keep their own licences.
  use_multitoc_numbering: false # a chapter's number is in its title

latex:
  use_jupyterbook_latex: false # a browser prints the PDF

sphinx:
  extra_extensions:
    - sphinx-mathjax-offline
  local_extensions:
    book_site: book/_ext
    explorers: book/_ext
    course.guide: book/_ext
    course.downloads: book/_ext
  recursive_update: true
  config:
    project: Hard Edges
    language: en
    html_static_path: [book/_static]
    html_css_files: [content.css, site.css]
    html_js_files: [[reading.js, {defer: defer}]]
    templates_path: [book/_ext/book_site/templates]
    html_use_index: false
    numfig: false # book_site.figures numbers them by chapter
    html_context:
      default_mode: auto # the theme's script logs an error without it
    html_theme_options:
      navbar_persistent: [] # otherwise the menu button is dead on a narrow screen
      use_fullscreen_button: false
      use_download_button: false
      article_header_end: [download-notebook.html, article-header-buttons.html]
      repository_url: ""
      shorten_urls: false
      footer_content_items: [extra-footer.html]
    myst_heading_anchors: 4
    nb_execution_raise_on_error: true
    nb_execution_show_tb: true
    nb_merge_streams: true
    nb_output_stderr: remove # book_site.stderr reports it, from hidden cells too
    nb_code_prompt_show: Show the code
    nb_code_prompt_hide: Hide the code
    copybutton_exclude: .linenos, .gp, .go # copy a doctest without its prompts and output
    bibtex_cite_id: "{key}"
    bibtex_default_style: surname_first

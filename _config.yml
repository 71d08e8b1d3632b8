title: Linear Models under Stress
author: the Linear Models under Stress contributors
copyright: "2027"

# linreg_core.site.extension runs the notebooks, on all cores, before myst-nb reads them.
execute:
  execute_notebooks: "off"

parse:
  myst_enable_extensions: [colon_fence, deflist, dollarmath]

latex:
  use_jupyterbook_latex: false

sphinx:
  extra_extensions:
    - sphinx.ext.autodoc
    - sphinx.ext.napoleon
    - sphinx.ext.viewcode
    - sphinx_proof
    - sphinx_exercise
    - sphinx-mathjax-offline
    - linreg_core.site.extension
  config:
    language: en
    myst_heading_anchors: 3
    autodoc_member_order: bysource
    autodoc_typehints: none
    napoleon_use_ivar: true
    napoleon_use_rtype: false
    toc_object_entries: false
    nb_code_prompt_show: Show the code that draws this
    nb_code_prompt_hide: Hide the code
    html_show_sphinx: false
    html_context:
      default_mode: auto
    html_theme_options:
      home_page_in_toc: true
      navbar_persistent: []
      footer_content_items: []
      use_download_button: false
      use_fullscreen_button: false
      search_bar_text: Search the book
      pygments_light_style: a11y-high-contrast-light
      pygments_dark_style: a11y-high-contrast-dark
    mathjax3_config:
      loader:
        load: [input/tex, output/chtml, a11y/assistive-mml]

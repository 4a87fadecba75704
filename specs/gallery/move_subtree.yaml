# Dragging a selection of pages under another page.
entities:
  Page:
    fields:
      parent: {type: Page, inverse: children}
invariants:
  no_cycles: forall p in Page | p not in p.^parent
actions:
  # Guards against a page's children, but not its grandchildren.
  move:
    params: {pages: set Page, target: Page}
    do:
      - for: page in pages
        do:
          - if: target not in page + page.children
            then:
              - set: page.parent = target
  move_fixed:
    params: {pages: set Page, target: Page}
    do:
      - for: page in pages
        do:
          - if: page not in target + target.^parent
            then:
              - set: page.parent = target
    ensures:
      moved: pages - target - target.^parent in target.children

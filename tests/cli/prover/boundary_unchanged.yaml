# An action whose loop interferes, to be compared with itself.
entities:
  Tag:
    fields: {name: value}
actions:
  ensure_tags:
    params: {names: list value}
    do:
      - for: name in names
        do:
          - if: name not in Tag.name
            then:
              - {create: Tag, with: {name: name}}

# Copying a project's issues into another project, each with its label.
entities:
  Project:
  Label:
    fields:
      project: {type: Project, required: true, inverse: labels}
      name: {type: value, required: true}
  Issue:
    fields:
      project: {type: Project, required: true, inverse: issues}
      title: {type: value, required: true}
      label: Label
invariants:
  label_is_local: forall i in Issue | i.label in i.project.labels
constraints:
  label_name_is_unique: forall a in Label, b in a.project.labels | a.name == b.name implies a == b
actions:
  # A shallow copy: the new issues point at the old project's labels.
  copy:
    params: {source: Project, target: Project}
    do:
      - for: issue in source.issues
        do:
          - create: Issue
            with: {project: target, title: issue.title, label: issue.label}
  copy_fixed:
    params: {source: Project, target: Project}
    do:
      - require: source != target
      - for: label in source.labels
        do:
          - if: label.name not in target.labels.name
            then:
              - create: Label
                with: {project: target, name: label.name}
      - for: issue in source.issues
        do:
          - create: Issue
            as: copy
            with: {project: target, title: issue.title}
          - if: some issue.label
            then:
              - let: matching = filter(l in target.labels | l.name == issue.label.name)
              - assert: some matching
                name: label_was_copied
              - pick: label in matching
              - set: copy.label = label
    ensures:
      all_copied: source.issues.title in target.issues.title

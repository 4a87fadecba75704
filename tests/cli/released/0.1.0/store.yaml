Customer:
  ann: {email: a, follows: [bob]}
  bob: {email: b}
Order:
  first: {customer: ann, status: open, gift: true}

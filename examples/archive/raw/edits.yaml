- case_id: 2026-05-18-rename-things
  exclude: true
  note: A rename touches whatever has the word, which no reader of the task could know.
- case_id: 2026-02-23-pdf-download
  expected.related: []
  note: It mentions sharing only to say that it is not affected.

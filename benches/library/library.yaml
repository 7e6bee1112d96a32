# An invented lending library whose tools answer in prose, with default settings.
# docs/performance.md says how it is measured.
name: library
task: Who has borrowed loan L-4410?

tools:
  get_loan:
    description: A loan's borrower, book and due date.
    parameters: {type: object, properties: {loan: {type: string}}, required: [loan]}
    lookup:
      key: "{{ args.loan }}"
      rows:
        - {match: [L-4410], result: "This loan is to member M-208. It is for book B-7731, due back on 18 January 2027."}
        - {match: [L-5127], result: "This loan is to member M-315. It is for book B-2094, and is 6 days overdue."}
        - {match: [L-6083], result: "This loan is to member M-471. It is for book B-5568, due back on 2 February 2027."}
        - {match: [L-7752], result: "This loan is to member M-640. It is for book B-9005, and is 11 days overdue."}
  get_member:
    description: A member's name and home branch.
    parameters: {type: object, properties: {member: {type: string}}, required: [member]}
    lookup:
      key: "{{ args.member }}"
      rows:
        - {match: [M-208], result: "The card belongs to Ilse Brandvold, who uses the branch Harbourside."}
        - {match: [M-315], result: "The card belongs to Kofi Aldridge, who uses the branch Millgate."}
        - {match: [M-471], result: "The card belongs to Wen Castellan, who uses the branch Thornfield."}
  get_book:
    description: A book's title, author, length and late fee.
    parameters: {type: object, properties: {book: {type: string}}, required: [book]}
    lookup:
      key: "{{ args.book }}"
      rows:
        - {match: [B-7731], result: "It is Salt Roads by Tomas Reyl, 412 pages. The late fee is 0.40 EUR a day."}
        - {match: [B-2094], result: "It is The Quiet Orchard by Hanne Okoro, 268 pages. The late fee is 0.35 EUR a day."}
        - {match: [B-5568], result: "It is Winter Arithmetic by Pavel Ostrander, 539 pages. The late fee is 0.55 EUR a day."}
  get_branch:
    description: A branch's opening hours and phone number.
    parameters: {type: object, properties: {branch: {type: string}}, required: [branch]}
    lookup:
      key: "{{ args.branch }}"
      rows:
        - {match: [Harbourside], result: "It opens at 09:30 and closes at 18:45. Call 555-0142."}
        - {match: [Millgate], result: "It opens at 10:15 and closes at 16:30. Call 555-0177."}

agents:
  Librarian:
    instructions: You answer questions at a library's front desk, in one sentence.
    tools: [get_loan, get_member, get_book, get_branch]

flow: {agent: Librarian}

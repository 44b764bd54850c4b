"""Judge one page, or one sample of pages, by comparing a scraper's values with what the page states. No I/O.

    checks.py       compares every field of one page, by the table in fields.py
      fields.py       single values, such as the title or the total time
      optional.py     the rating, the nutrients and the groups of ingredients
      lists.py        ingredients and steps, with alignment.py (which line is which) and wording.py (how two differ)
      suspects.py     values that look wrong in themselves
    shared_code.py  finds the call of the library's shared code that explains a fault
    verdicts.py     turns a page's checks into its score
    scoring.py      turns the verdicts on a sample into its score
      faults.py       lists a page's faults with their places in the library, and owners.py says who can mend each
      causes.py       groups the faults of all pages by cause
      evidence.py     shows a fault beside the page, with the words that marking.py marks
      corrections.py  says what a site would have to change in its markup

Throughout, *given* is what the scraper returned, *shown* is the page's visible text, and *markup* is its schema.org
Recipe. A page *states* what either of those two says. A fault is *doubtful* if it rests on a guess at the text.
"""

"""`tardir fix` and `tardir add`: from a scraper's fault to a tested patch and its pull request.

How a fault becomes a patch:

1. `freezing.py` copies a checkout, so that it cannot change during the run. `library.py` reads the library's source.
2. `fixing.py` gathers each host's pages, and starts one search for each host (`search.py`), which takes steps 3 to 6.
3. `examples.py` holds what the pages state for a faulty field, and `repairs.py` lists the repairs to try for it.
4. `fields/` proposes the code that reads the field, with CSS selectors from `selectors.py`. `placing.py` puts that
   code into the scraper's method. It asks `guards.py` where a crash happened, and has `source.py` edit the file.
5. `fixing.py` runs the patched scraper in a copy of the library. `effects.py` says which pages got better or worse.
6. `gate.py` rules each repair refused, a draft or safe, and asks `selections.py` about its selectors. The search then
   joins the best repair of each field into a patch.
7. `proposal.py` holds the patch with all that its pull request needs, and `new_cases.py` gives it a test case.
8. `reporting.py` describes it. `applying.py` writes its files, and with `--apply` changes the checkout.

For `add`, `adding.py` first enters the host in the library with `registry.py`, and then takes the same steps.
`shared_tests.py` writes failing tests for the faults that lie in the library's shared code.

The words:

- A *repair* is one change of code that is meant to mend one field. A *patch* is one host's repairs together.
- A *gap* is a page on which the scraper gives nothing for a field, or crashes.
- Repairs are *learnt from* up to half of the sample's pages, the *examples*. The other pages are *held out*: a repair
  that mends them too does not merely fit its examples.
- A *relative* is another host that runs the same scraper's code, and so gets the patch too.
- A *trial run* runs a patched scraper on some of a host's *trial pages*: its sample, stored pages of other dates and of
  relatives, and a checkout's test cases. A page's *position* (`at`) is its index among them.
- A *witness* is a reason to trust a repair other than tardir's checks, with which it was found: that it holds on
  held-out pages, for example. A *doubt* is a reason not to trust it.
- A repair is *safe* if it has a witness and no doubt. Otherwise it is *refused*, or a *draft*, which is written for a
  person to read and never applied.
"""

// Buttons that step through something. They are built once, so they keep their place and the keyboard's focus.

// Each of `steps` is a button's words, and a function that gives where it leads now: undefined if nowhere.
function stepButtons(steps, goTo) {
  const actions = steps.map(
    ([, target]) =>
      () =>
        target() === undefined || goTo(target()),
  );
  const buttons = steps.map(([words], index) => html("button", { onclick: actions[index] }, words));
  // A disabled button would lose the focus, so it is only marked as such.
  const update = () =>
    buttons.forEach((one, index) => one.setAttribute("aria-disabled", steps[index][1]() === undefined));
  return { buttons, actions, update };
}

// A scene: its texts over its shapes. Measuring goes through `styled` too, so the two cannot disagree.
// The input is data, never markup. One point is one unit of the figure.
#let job = json(bytes(sys.inputs.job))

#let styled(it, top: "baseline", bottom: "baseline") = {
  set text(
    font: it.families,
    size: it.size * 1pt,
    weight: if it.bold { "bold" } else { "regular" },
    dir: if it.right_to_left { rtl } else { ltr },
    top-edge: top,
    bottom-edge: bottom,
    overhang: false,
    cjk-latin-spacing: none,
  )
  for (stretch, lowered) in it.stretches {
    if lowered { text(size: job.index_size * 1em, baseline: job.index_drop * it.size * 1pt, stretch) } else { stretch }
  }
}

#let picture(scene) = {
  let drawn = box(width: scene.width * 1pt, height: scene.height * 1pt, {
    place(image(bytes(scene.shapes), format: "svg", width: scene.width * 1pt, height: scene.height * 1pt))
    for it in scene.texts {
      let line = text(fill: rgb(it.fill), styled(it))
      let unbroken = context box(width: measure(line).width + 0.01pt, line)
      place(top + left, dx: it.left * 1pt, dy: it.y * 1pt, if it.turned { rotate(-90deg, unbroken) } else { unbroken })
    }
  })
  scale(scene.width_cm * 1cm / (scene.width * 1pt) * 100%, origin: top + left, reflow: true, drawn)
}

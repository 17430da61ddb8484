// A handout: each sheet starts a page, and no part is split over two.
#import "picture.typ": job, picture

#set page(paper: "a4", margin: 2cm, numbering: "1")
#set text(font: job.families, size: 10pt)

#for (number, sheet) in job.sheets.enumerate() {
  if number > 0 { pagebreak() }
  text(size: 16pt, weight: "bold", sheet.title)
  parbreak()
  sheet.introduction
  for part in sheet.parts {
    block(breakable: false, above: 0.8cm, {
      text(weight: "bold", part.heading)
      v(part.room_cm * 1cm)
      block(picture(part.scene))
      for line in part.lines {
        block(above: if sheet.is_ruled { 0.55cm } else { 0.35cm }, {
          line
          if sheet.is_ruled { h(0.5em); box(width: 1fr, stroke: (bottom: 0.4pt)) }
        })
      }
    })
  }
  for note in sheet.notes { block(above: 0.5cm, text(size: 8pt, note)) }
}

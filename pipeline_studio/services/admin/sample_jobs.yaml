# The invented parts that sample_jobs.py combines.
employers:
  Quillon Freight: moves chilled food by rail
  Brindlewick Health: runs walk-in clinics in small towns
  Oakum & Tar: repairs and refits working boats
  Tessellay: makes planning software for builders
  Fernhollow Energy: installs solar roofs on schools
  Café Ombrelune: roasts coffee and trains baristas
  Ninefold Ledger: keeps the books for co-operatives
  Pollard's Yard: rents tools by the hour
  Vantamoss Labs: grows packaging from fungi
  Skerryline: books ferries between islands
  Wrenlight Studio: designs games for learning to read
places:  # city, state, country, currency, pay factor
  - ["Austin", "Texas", "United States", "USD", 1.2]
  - ["Chicago", "Illinois", "United States", "USD", 1.2]
  - ["Toronto", "Ontario", "Canada", "CAD", 1.2]
  - ["Leeds", null, "United Kingdom", "GBP", 0.7]
  - ["Lyon", null, "France", "EUR", 0.75]
  - ["München", "Bayern", "Germany", "EUR", 0.9]
  - ["Lisboa", null, "Portugal", "EUR", 0.55]
  - ["Kraków", null, "Poland", "PLN", 2.2]
  - ["São Paulo", "São Paulo", "Brazil", "BRL", 1.8]
  - ["Melbourne", "Victoria", "Australia", "AUD", 1.4]
roles:  # title, department, pay in thousands, whether it can be remote, the work, skills
  - ["Backend Engineer", "Engineering", 85, true, "build the services behind our orders", "Python, PostgreSQL, Go, Kafka"]
  - ["Frontend Engineer", "Engineering", 80, true, "make our web app quick and accessible", "TypeScript, React, CSS, testing"]
  - ["Site Reliability Engineer", "Engineering", 90, true, "keep our systems up at night", "Linux, Kubernetes, Terraform, Python"]
  - ["C++ Developer", "Engineering", 84, false, "write the firmware in our sensors", "C++, Rust, embedded Linux, CMake"]
  - ["Data Analyst", "Data", 62, true, "turn questions into numbers people trust", "SQL, Python, dashboards, statistics"]
  - ["Machine Learning Engineer", "Data", 95, true, "forecast demand a week ahead", "Python, PyTorch, SQL, experiment design"]
  - ["Product Designer", "Design", 70, true, "shape features from sketch to launch", "user research, prototyping, writing, CSS"]
  - ["Product Manager", "Product", 82, true, "decide what we build next, and why", "interviews, SQL, road maps, writing"]
  - ["Account Executive", "Sales", 60, true, "win and keep mid-sized customers", "negotiation, forecasting, demos, Spanish"]
  - ["Content Marketer", "Marketing", 52, true, "explain our work in plain words", "editing, SEO, newsletters, video"]
  - ["Support Specialist", "Support", 40, true, "solve customers' problems the first time", "patience, writing, French, triage"]
  - ["Payroll Accountant", "Finance", 55, false, "pay everyone correctly and on time", "payroll, spreadsheets, tax, audits"]
  - ["Registered Nurse", "Care", 58, false, "look after staff and visitors on site", "triage, first aid, record keeping, teaching"]
  - ["Warehouse Planner", "Operations", 44, false, "plan what arrives and leaves each day", "scheduling, forklifts, safety, spreadsheets"]
  - ["Pipe Fitter, 12\" and up", "Trades", 50, false, "fit and test large-bore pipework", "welding, drawings, rigging, pressure tests"]
  - ["R&D Technician", "Research", 48, false, "run trials and write them up", "lab safety, calibration, statistics, CAD"]
levels:  # title prefix, pay factor, years
  - ["Junior ", 0.75, 1]
  - ["", 1.0, 3]
  - ["", 1.0, 2]
  - ["Senior ", 1.3, 5]
  - ["Lead ", 1.5, 8]
other_languages:  # title, text, city, country
  - ["Développeuse ou développeur Python", "Vous ferez évoluer nos outils de réservation. Cette offre est inventée.", "Lyon", "France"]
  - ["Bürokaufmann (m/w/d)", "Sie führen unser Büro und prüfen Rechnungen. Diese Anzeige ist erfunden.", "München", "Germany"]
  - ["データエンジニア", "物流データの基盤を設計し、運用します。この求人は架空のものです。", "東京", "Japan"]
  - ["מהנדסת תוכנה", "פיתוח מערכות לניהול משלוחים. המודעה הזאת מומצאת.", "חיפה", "Israel"]
benefits: ["30 days of leave", "a four-day week in summer", "a learning budget of $1,000 a year", "paid parental leave", "a travel pass"]

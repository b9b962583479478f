# Invented jobs in the layouts of real producers, with model-labelled values.
# `file` holds `job` twice in place of JOBS. § is the job's number, and TEXT is a long description.
usajobs:
  file: '{"LanguageCode": "EN", "SearchResult": {"SearchResultCount": 2, "SearchResultItems": [JOBS]}}'
  job: >-
    {"MatchedObjectId": "81234§", "MatchedObjectDescriptor": {"PositionID": "26-FS-§", "PositionTitle": "Forester §",
    "PositionURI": "https://usa.example/job/§", "PositionLocationDisplay": "Sonora, California",
    "PositionLocation": [{"LocationName": "Sonora, California", "CountryCode": "United States", "CountrySubDivisionCode": "California", "CityName": "Sonora, California"}],
    "OrganizationName": "Timber Service", "DepartmentName": "Department of Trees", "PositionSchedule": [{"Name": "Full-time", "Code": "1"}],
    "QualificationSummary": "One year of experience.", "PositionRemuneration": [{"MinimumRange": "88520.0", "MaximumRange": "115079.0", "RateIntervalCode": "PA", "Description": "Per Year"}],
    "PositionStartDate": "2026-05-01T00:00:00.0000", "PublicationStartDate": "2026-04-15T00:00:00.0000", "ApplicationCloseDate": "2026-05-20T23:59:59.9970",
    "UserArea": {"Details": {"JobSummary": "TEXT", "LowGrade": "9"}}}, "RelevanceRank": 0}
  right: {title: Forester 1, company: Timber Service, link: "https://usa.example/job/1", published: 2026-04-15, expires: 2026-05-20, country: US, city: Sonora, text: true, min: 88520, type: full-time}
arbeitsagentur:
  file: '{"stellenangebote": [JOBS], "maxErgebnisse": 2}'
  job: >-
    {"beruf": "Koch/Köchin", "titel": "Koch § (m/w/d)", "refnr": "10000-119§-S", "arbeitsort": {"plz": "34117", "ort": "Kassel", "region": "Hessen", "land": "Deutschland"},
    "arbeitgeber": "Werg & Teer GmbH", "aktuelleVeroeffentlichungsdatum": "2026-04-15", "modifikationsTimestamp": "2026-04-29T08:00:00.000",
    "eintrittsdatum": "2026-06-01", "externeUrl": "https://werg.example/§", "kundennummerHash": "abc"}
  right: {id: 10000-1191-S, title: Koch 1 (m/w/d), company: Werg & Teer GmbH, link: "https://werg.example/1", published: 2026-04-15, country: DE, city: Kassel}
gupy:
  file: '{"data": [JOBS], "pagination": {"total": 2}}'
  job: >-
    {"id": 77§, "companyId": 9, "name": "Soldador §", "description": "TEXT", "careerPageId": 4, "careerPageName": "Estopa Naval",
    "careerPageLogo": "https://estopa.example/l.png", "careerPageUrl": "https://estopa.example", "type": "vacancy_type_internship",
    "publishedDate": "2026-04-15T10:00:00.000Z", "applicationDeadline": "2026-05-20", "isRemoteWork": false, "city": "Santos", "state": "São Paulo",
    "country": "Brasil", "jobUrl": "https://estopa.example/job/§", "workplaceType": "hybrid"}
  right: {id: "771", title: Soldador 1, company: Estopa Naval, link: "https://estopa.example/job/1", published: 2026-04-15, expires: 2026-05-20, country: BR, text: true, workplace: hybrid, type: internship}
jsearch:
  file: '{"status": "OK", "request_id": "r", "parameters": {"query": "cook"}, "data": [JOBS]}'
  job: >-
    {"job_id": "x§==", "employer_name": "Larkfield", "employer_logo": null, "employer_website": "https://larkfield.example", "job_publisher": "Some Board",
    "job_employment_type": "FULLTIME", "job_title": "Cook §", "job_apply_link": "https://board.example/§", "job_description": "TEXT", "job_is_remote": true,
    "job_posted_at": "3 days ago", "job_posted_at_timestamp": 1776247200, "job_posted_at_datetime_utc": "2026-04-15T10:00:00.000Z", "job_city": "Plano", "job_state": "TX", "job_country": "US",
    "job_google_link": "https://search.example/§", "job_offer_expiration_datetime_utc": "2026-05-20T10:00:00.000Z",
    "job_min_salary": 20, "job_max_salary": 24, "job_salary_currency": "USD", "job_salary_period": "HOUR"}
  right: {id: x1==, title: Cook 1, company: Larkfield, link: "https://board.example/1", published: 2026-04-15, expires: 2026-05-20, country: US, text: true, min: 20, workplace: remote, type: full-time}
the-muse:
  file: '{"page": 1, "page_count": 1, "results": [JOBS]}'
  job: >-
    {"contents": "<p>TEXT</p>", "name": "Planner §", "type": "external", "publication_date": "2026-04-15T23:36:01Z", "short_name": "planner-§", "model_type": "jobs", "id": 1§,
    "locations": [{"name": "Austin, TX"}], "categories": [{"name": "Freight"}], "levels": [{"name": "Mid Level"}], "refs": {"landing_page": "https://muse.example/jobs/§"},
    "company": {"id": 7, "short_name": "larkfield", "name": "Larkfield Freight"}}
  right: {id: "11", title: Planner 1, company: Larkfield Freight, link: "https://muse.example/jobs/1", published: 2026-04-15, country: US, text: true}
breezy:
  file: '[JOBS]'
  job: >-
    {"id": "a§", "friendly_id": "a§-rigger", "name": "Rigger §", "url": "https://oakum.example/p/a§", "published_date": "2026-04-15T14:00:00.000Z",
    "type": {"id": "fullTime", "name": "Full-Time"}, "location": {"country": {"name": "Canada", "id": "CA"}, "state": {"id": "NS", "name": "Nova Scotia"}, "city": "Halifax", "is_remote": false, "name": "Halifax, NS"},
    "department": "Yard", "salary": "$30 - $35 / hr", "company": {"name": "Oakum", "logo_url": null, "friendly_id": "oakum"}}
  right: {title: Rigger 1, company: Oakum, link: "https://oakum.example/p/a1", published: 2026-04-15, country: CA, city: Halifax, min: 30, type: full-time}
jibe:
  file: '{"jobs": [JOBS], "totalCount": 2}'
  job: >-
    {"data": {"slug": "10§", "language": "en-us", "req_id": "10§", "title": "Groomer §", "description": "TEXT", "location_name": "Store 0412", "street_address": "1 Main St", "city": "Tulsa", "state": "Oklahoma",
    "country": "United States", "country_code": "US", "employment_type": "PART_TIME", "hiring_organization": "Pet Barn", "posted_date": "2026-04-15T05:00:00+0000",
    "apply_url": "https://pets.example/jobs/10§/login", "update_date": "2026-04-29T05:00:00+0000", "create_date": "2026-03-02T05:00:00+0000", "full_location": "Tulsa, Oklahoma"}}
  right: {id: "101", title: Groomer 1, company: Pet Barn, link: "https://pets.example/jobs/101/login", published: 2026-04-15, country: US, city: Tulsa, text: true, type: part-time}
jobtech:
  file: '{"total": {"value": 2}, "positions": 2, "hits": [JOBS]}'
  job: >-
    {"id": "299§", "webpage_url": "https://platser.example/299§", "logo_url": null, "headline": "Lots §", "application_deadline": "2026-05-20T23:59:59",
    "description": {"text": "TEXT", "text_formatted": "<p>TEXT</p>", "company_information": null}, "employer": {"organization_number": "556", "name": "Skärlinjen AB", "workplace": "Skärlinjen", "url": "https://skar.example"},
    "application_details": {"email": null, "url": null}, "occupation": {"label": "Lots"},
    "workplace_address": {"municipality": "Malmö", "region": "Skåne län", "country": "Sverige", "country_code": "199", "city": null}, "publication_date": "2026-04-15T09:00:00", "last_publication_date": "2026-05-20T23:59:59"}
  right: {title: Lots 1, company: Skärlinjen AB, link: "https://platser.example/2991", published: 2026-04-15, expires: 2026-05-20, country: SE, text: true}
himalayas:
  file: '{"updatedAt": 1777000000, "offset": 0, "jobs": [JOBS]}'
  job: >-
    {"title": "Tester §", "excerpt": "Short.", "companyName": "Skerryline", "employmentType": "Contractor", "minSalary": 90000, "maxSalary": 110000, "currency": "USD",
    "locationRestrictions": ["Canada"], "timezoneRestrictions": [-5], "description": "<p>TEXT</p>", "pubDate": 1776247200, "expiryDate": 1779271200,
    "applicationLink": "https://peaks.example/§", "guid": "https://peaks.example/§"}
  right: {title: Tester 1, company: Skerryline, link: "https://peaks.example/1", published: 2026-04-15, expires: 2026-05-20, country: CA, text: true, min: 90000, type: contract}
jobvite:
  file: '<?xml version="1.0"?><result>JOBS</result>'
  job: >-
    <job><id>oX§</id><title>Buyer §</title><requisitionid>44§</requisitionid><category>Supply</category><jobtype>Full-Time</jobtype><location>Dayton, OH, United States</location>
    <date>4/15/2026</date><detail-url><![CDATA[https://vite.example/job/oX§]]></detail-url><apply-url><![CDATA[https://vite.example/job/oX§/apply]]></apply-url>
    <description><![CDATA[<p>TEXT</p>]]></description><briefdescription>Short.</briefdescription></job>
  right: {id: oX1, title: Buyer 1, link: "https://vite.example/job/oX1/apply", published: 2026-04-15, country: US, text: true, type: full-time}
successfactors:
  file: '<Job-Listing>JOBS</Job-Listing>'
  job: >-
    <Job><JobTitle><![CDATA[Actuary §]]></JobTitle><Job-Description><![CDATA[<p>TEXT</p>]]></Job-Description><ReqId>5§</ReqId><Posted-Date>04/15/2026</Posted-Date>
    <filter1><label>Country</label><value>Switzerland</value></filter1><filter2><label>Job Area</label><value>Finance</value></filter2></Job>
  right: {id: "51", title: Actuary 1, published: 2026-04-15, country: CH, text: true}
google-base-rss:
  file: '<rss version="2.0" xmlns:g="http://base.google.com/ns/1.0"><channel><title>Jobs</title>JOBS</channel></rss>'
  job: >-
    <item><title>Fitter §</title><description>TEXT</description><link>https://base.example/job/§</link><guid>9§</guid><g:id>9§</g:id>
    <g:expiration_date>2026-05-20</g:expiration_date><g:employer>Oakum</g:employer><g:job_function>Yard</g:job_function><g:location>Leeds, GB, LS1 4AP</g:location></item>
  right: {title: Fitter 1, company: Oakum, link: "https://base.example/job/1", expires: 2026-05-20, country: GB, city: Leeds, text: true}
city-open-data:
  file: "Job ID,Agency,Posting Type,# Of Positions,Business Title,Civil Service Title,Title Code No,Full-Time/Part-Time indicator,Salary Range From,Salary Range To,Salary Frequency,Work Location,Job Description,Posting Date,Post Until,Posting Updated,Process Date\nJOBS"
  job: "60§,DEPT OF FERRIES,External,1,Deckhand §,MARINE OILER,70§,F,55000,61000,Annual,1 Bay St.,TEXT,04/15/2026,20-MAY-2026,04/29/2026,05/01/2026\n"
  right: {id: "601", title: Deckhand 1, company: DEPT OF FERRIES, published: 2026-04-15, expires: 2026-05-20, text: true, min: 55000, city: null}
scraper-english:
  file: ",Role,Company_Name,Company_URL,Job_Loc,Date_Scraped,Post_Date,Job_Link,About the job,Search Term\nJOBS"
  job: "§,Analyst §,Larkfield,https://net.example/company/larkfield,\"Pune, Maharashtra, India\",2026-04-29,2026-04-15,https://net.example/view/§,TEXT,analyst\n"
  right: {title: Analyst 1, company: Larkfield, link: "https://net.example/view/1", published: 2026-04-15, country: IN, text: true}
german-sheet:
  file: "Stellen-Nr.;Stellenangebot;Name des Unternehmens;PLZ;Ort;Land;Online seit;Bewerbung bis;Link zur Anzeige;Anzeigentext;Jahresgehalt von;Jahresgehalt bis;Beschäftigungsverhältnis;Ansprechpartner\nJOBS"
  job: "S-§;Bäcker § (m/w/d);Werg GmbH;4020;Linz;Österreich;15.04.2026;20.05.2026;https://werg.example/§;TEXT;38.000;44.000;Teilzeit;Personalbüro\n"
  right: {id: S-1, title: Bäcker 1 (m/w/d), company: Werg GmbH, link: "https://werg.example/1", published: 2026-04-15, expires: 2026-05-20, country: AT, text: true, min: 38000, type: part-time}
french-sheet:
  file: "N° offre;Métier;Nom de l'employeur;Commune;Département;Pays;Date de mise en ligne;Date limite de candidature;Lien vers l'annonce;Descriptif de la mission;Rémunération;Nature du contrat\nJOBS"
  job: "F§;Cordier §;Étoupe SARL;Brest;Finistère;France;15/04/2026;20/05/2026;https://etoupe.example/§;TEXT;32 000 € - 36 000 € par an;CDD\n"
  right: {id: F1, title: Cordier 1, company: Étoupe SARL, link: "https://etoupe.example/1", published: 2026-04-15, expires: 2026-05-20, country: FR, text: true, min: 32000, type: temporary}
spanish-sheet:
  file: "ID Vacante,Nombre de la vacante,Razón social,Municipio,Entidad,País,Fecha de alta,Vigencia,Liga,Funciones y actividades,Sueldo mensual,Tipo de jornada,Modalidad de trabajo\nJOBS"
  job: "M§,Cocinero §,Estopa SA de CV,Zapopan,Jalisco,México,15 de abril de 2026,20/05/2026,https://estopa.example/§,TEXT,\"$12,000\",Tiempo completo,Presencial\n"
  right: {id: M1, title: Cocinero 1, company: Estopa SA de CV, link: "https://estopa.example/1", published: 2026-04-15, expires: 2026-05-20, country: MX, text: true, min: 12000, period: monthly, type: full-time, workplace: onsite}
portuguese-sheet:
  file: "Cód. Vaga;Nome da Vaga;Contratante;Cidade/UF;Data da postagem;Inscrições até;Link para candidatura;Atividades;Salário;Tipo de vaga;Modelo\nJOBS"
  job: "P§;Padeiro §;Estopa Ltda;Campinas - SP;15/04/2026;20/05/2026;https://estopa.example/§;TEXT;R$ 2.500,00;Estágio;Híbrido\n"
  right: {id: P1, title: Padeiro 1, company: Estopa Ltda, link: "https://estopa.example/1", published: 2026-04-15, expires: 2026-05-20, country: BR, city: Campinas, text: true, min: 2500, type: internship, workplace: hybrid}
dutch-sheet:
  file: "Vacature-ID;Functienaam;Opdrachtgever;Vestigingsplaats;Provincie;Datum geplaatst;Reageren tot;Vacaturelink;Werkzaamheden;Salarisindicatie;Uren per week;Soort dienstverband\nJOBS"
  job: "N§;Lader §;Leeuwerik BV;Zwolle;Overijssel;15-04-2026;20-05-2026;https://leeuwerik.example/§;TEXT;€ 2.800 - € 3.400 per maand;32;Parttime\n"
  right: {id: N1, title: Lader 1, company: Leeuwerik BV, link: "https://leeuwerik.example/1", published: 2026-04-15, expires: 2026-05-20, country: NL, city: Zwolle, text: true, min: 2800, type: part-time}
dice:
  file: "advertiserurl,company,employmenttype_jobstatus,jobdescription,jobid,joblocation_address,jobtitle,postdate,shift,site_name,skills,uniq_id\nJOBS"
  job: "https://dice.example/jobs/detail/§,Larkfield Inc,\"Full Time\",TEXT,Dice Id : 101,\"Atlanta, GA\",Tester §,1 hour ago,Telecommuting not available|Travel not required,,SQL,418ff§\n"
  right: {title: Tester 1, company: Larkfield Inc, link: "https://dice.example/jobs/detail/1", country: US, text: true, type: full-time, published: null}
monster:
  file: "country,country_code,date_added,has_expired,job_board,job_description,job_title,job_type,location,organization,page_url,salary,sector,uniq_id\nJOBS"
  job: "United States of America,US,4/15/2026,No,jobs.monster.example,TEXT,Nurse §,Full Time Employee,\"Madison, WI 53702\",Larkfield,http://m.example/§,,Health,11d§\n"
  right: {title: Nurse 1, company: Larkfield, link: "http://m.example/1", published: 2026-04-15, country: US, text: true, expires: null}
naukri:
  file: '{"noOfJobs": 2, "jobDetails": [JOBS]}'
  job: >-
    {"title": "Analyst §", "logoPath": "https://n.example/l.gif", "jobId": "1504§", "currency": "INR", "footerPlaceholderLabel": "3 Days Ago", "companyName": "Larkfield India", "tagsAndSkills": "sql,excel",
    "placeholders": [{"type": "experience", "label": "2-5 Yrs"}, {"type": "location", "label": "Pune, Maharashtra"}], "jdURL": "/job-listings-§", "staticUrl": "larkfield-jobs", "jobDescription": "TEXT", "createdDate": 1776247200000}
  right: {title: Analyst 1, company: Larkfield India, published: 2026-04-15, text: true}
linkedin-kaggle:
  file: "job_link,last_processed_time,got_summary,job_title,company,job_location,first_seen,search_city,search_country,search_position,job_level,job_type\nJOBS"
  job: "https://net.example/view/§,2026-04-29 07:12:29+00,t,Chef §,Oakum,\"Halifax, Nova Scotia, Canada\",2026-04-15,Maine,United States,Cook,Mid senior,Onsite\n"
  right: {title: Chef 1, company: Oakum, link: "https://net.example/view/1", country: CA, workplace: onsite}
amazon:
  file: '{"error": null, "hits": 2, "facets": {}, "content": {"sidebar": {}}, "jobs": [JOBS]}'
  job: >-
    {"basic_qualifications": "- 3+ years", "business_category": "ops", "city": "Seattle", "company_name": "Larkfield Services LLC", "country_code": "USA", "description": "TEXT", "description_short": "Short",
    "id": "u-§", "id_icims": "29§", "job_path": "/en/jobs/29§/x", "job_schedule_type": "full-time", "location": "US, WA, Seattle", "locations": ["{\"normalizedStateName\":\"Washington\",\"city\":\"Seattle\",\"countryIso2a\":\"US\"}"], "normalized_location": "Seattle, Washington, USA",
    "posted_date": "April 15, 2026", "state": "WA", "title": "Planner §", "updated_time": "2 days", "url_next_step": "https://account.example/jobs/29§/apply", "team": {"label": "x", "title": null}}
  right: {title: Planner 1, company: Larkfield Services LLC, link: "https://account.example/jobs/291/apply", published: 2026-04-15, country: US, city: Seattle, text: true}
hh:
  file: '{"items": [JOBS], "found": 2, "pages": 1}'
  job: >-
    {"id": "93§", "premium": false, "name": "Повар §", "department": null, "area": {"id": "160", "name": "Алматы", "url": "https://api.hh.example/areas/160"}, "salary": {"from": 300000, "to": null, "currency": "KZT", "gross": false},
    "type": {"id": "open", "name": "Открытая"}, "address": null, "published_at": "2026-04-15T10:00:00+0300", "apply_alternate_url": "https://hh.example/applicant/§", "url": "https://api.hh.example/vacancies/93§", "alternate_url": "https://hh.example/vacancy/93§",
    "employer": {"id": "5", "name": "Пакля", "url": "https://api.hh.example/employers/5", "alternate_url": "https://hh.example/employer/5"}, "snippet": {"requirement": "Опыт", "responsibility": "TEXT"}}
  right: {title: Повар 1, company: Пакля, link: "https://hh.example/applicant/1", published: 2026-04-15, text: true, min: 300000}
serpapi:
  file: '{"search_metadata": {"id": "s", "status": "Success"}, "search_parameters": {"q": "cook"}, "jobs_results": [JOBS]}'
  job: >-
    {"title": "Barista §", "company_name": "Oakum Coffee", "location": "  Austin, TX   ", "via": "via Board", "share_link": "https://search.example/search?q=§", "description": "TEXT",
    "extensions": ["3 days ago"], "detected_extensions": {"posted_at": "3 days ago", "schedule_type": "Part-time"}, "apply_options": [{"title": "Board", "link": "https://board.example/§"}], "job_id": "ey§"}
  right: {title: Barista 1, company: Oakum Coffee, link: "https://board.example/1", country: US, text: true, type: part-time}
pinpoint:
  file: '{"data": [JOBS]}'
  job: >-
    {"id": "20§", "benefits": "<ul><li>Tea</li></ul>", "compensation": "£30,000 - £34,000 / year", "compensation_minimum": 30000, "compensation_maximum": 34000, "compensation_currency": "GBP", "compensation_frequency": "year",
    "deadline_at": "2026-05-20T23:59:00+01:00", "description": "<div>TEXT</div>", "employment_type": "full_time", "title": "Clerk §", "url": "https://pin.example/postings/§", "workplace_type": "hybrid",
    "job": {"id": "9§", "requisition_id": "", "department": {"id": "1", "name": "Office"}}, "location": {"id": "3", "city": "Leeds", "name": "Head Office", "postal_code": "LS1", "province": "West Yorkshire"}}
  right: {id: "201", title: Clerk 1, link: "https://pin.example/postings/1", expires: 2026-05-20, country: GB, text: true, min: 30000, workplace: hybrid}
mycareersfuture:
  file: '{"results": [JOBS], "total": 2}'
  job: >-
    {"uuid": "ab§", "title": "Pilot §", "description": "<p>TEXT</p>", "postedCompany": {"uen": "2019", "name": "SKERRYLINE PTE. LTD."}, "hiringCompany": null,
    "metadata": {"jobPostId": "MCF-§", "updatedAt": "2026-04-29T01:00:00", "newPostingDate": "2026-04-15", "expiryDate": "2026-05-20", "jobDetailsUrl": "https://mcf.example/job/§"},
    "salary": {"maximum": 6000, "minimum": 4000, "type": {"salaryType": "Monthly"}}, "employmentTypes": [{"employmentType": "Full Time"}]}
  right: {title: Pilot 1, company: SKERRYLINE PTE. LTD., link: "https://mcf.example/job/1", published: 2026-04-15, expires: 2026-05-20, text: true, min: 4000}
welcome:
  file: '{"results": [{"hits": [JOBS], "nbHits": 2}]}'
  job: >-
    {"name": "Cordier §", "slug": "cordier-§", "reference": "ET_§", "contract_type": "internship", "remote": "partial", "published_at": "2026-04-15T09:00:00Z", "summary": "TEXT",
    "organization": {"name": "Étoupe", "slug": "etoupe", "description": "Cordes"}, "offices": [{"city": "Brest", "country": "France", "country_code": "FR"}], "objectID": "§"}
  right: {title: Cordier 1, company: Étoupe, published: 2026-04-15, country: FR, text: true, type: internship, workplace: hybrid}
strapi:
  file: '{"data": [JOBS], "meta": {}}'
  job: >-
    {"id": "cook-§", "type": "job", "attributes": {"title": "Cocinero §", "description": "<p>TEXT</p>", "remote": false, "countries": ["Chile"], "published_at": 1776247200, "min_salary": 1500,
    "company": {"data": {"id": "estopa", "type": "company", "attributes": {"name": "Estopa"}}}}, "links": {"public_url": "https://board.example/jobs/§"}}
  right: {title: Cocinero 1, company: Estopa, link: "https://board.example/jobs/1", published: 2026-04-15, country: CL, text: true}
web-scraper:
  file: "web-scraper-order,web-scraper-start-url,vaga,vaga-href,empresa,local,publicado,detalhes\nJOBS"
  job: "167-§,https://site.example/busca?q=x,Auxiliar §,https://site.example/vaga/§,Estopa,Curitiba / PR,15/04/2026,TEXT\n"
  right: {title: Auxiliar 1, company: Estopa, link: "https://site.example/vaga/1", published: 2026-04-15, country: BR, text: true}
trovit:
  file: '<?xml version="1.0"?><trovit>JOBS</trovit>'
  job: >-
    <ad><id>§</id><url>https://t.example/§</url><title>Camarero §</title><content>TEXT</content><company>Estopa SL</company><city>Getafe</city><region>Madrid</region><date>15/04/2026</date><time>10:00:00</time><contract>Temporal</contract></ad>
  right: {title: Camarero 1, company: Estopa SL, link: "https://t.example/1", published: 2026-04-15, country: ES, city: Getafe, text: true, type: temporary}
german-scrape:
  file: "Jobtitel\tUnternehmen\tStandort\tHomeoffice\tErscheinungsdatum\tStellenanzeige_URL\tIhre Aufgaben\tIhr Profil\nJOBS"
  job: "Seiler § (w/m/d)\tWerg AG\tKassel, Hessen\tHomeoffice möglich\t15. April 2026\thttps://s.example/§\tTEXT\tGeduld\n"
  right: {title: Seiler 1 (w/m/d), company: Werg AG, link: "https://s.example/1", published: 2026-04-15, country: DE, text: true, workplace: hybrid}
graphql:
  file: '{"data": {"jobSearch": {"edges": [JOBS]}}}'
  job: >-
    {"cursor": "c§", "node": {"id": "§", "jobTitleText": "Rigger §", "employerNameFromSearch": "Oakum", "locationName": "Tulsa, OK", "seoJobLink": "https://g.example/job/§", "discoverDate": "2026-04-15T00:00:00", "descriptionFragments": ["TEXT"]}}
  right: {title: Rigger 1, link: "https://g.example/job/1", country: US, text: true}

// A source's first jobs, as a job board would show them.
import { Badge } from "@radix-ui/themes";
import { Banknote, Building2, Calendar, MapPin } from "lucide-react";
import type { Schemas } from "../api";

const FACTS = { company: Building2, place: MapPin, pay: Banknote, date: Calendar };

export function JobCards({ cards }: { cards: Schemas["JobCard"][] }) {
  return (
    <div className="job-cards">
      {cards.map((card, index) => (
        <JobCard key={index} card={card} />
      ))}
    </div>
  );
}

function JobCard({ card }: { card: Schemas["JobCard"] }) {
  const title = card.title || "Job with no title";
  return (
    <article className="card">
      <h3 dir="auto">
        {card.url ? (
          <a href={card.url} target="_blank" rel="noopener noreferrer">
            {title}
          </a>
        ) : (
          title
        )}
      </h3>
      <ul className="job-facts">
        {Object.entries(FACTS).map(([name, Icon]) => {
          const text = card[name as keyof typeof FACTS];
          return (
            text && (
              <li key={name}>
                <Icon size={13} aria-hidden />
                <bdi>{text}</bdi>
              </li>
            )
          );
        })}
      </ul>
      <div className="chips">
        {card.labels.map((label) => (
          <Badge key={label} color="gray" highContrast>
            {label}
          </Badge>
        ))}
      </div>
      <p className="help" dir="auto">
        {card.summary}
      </p>
    </article>
  );
}
